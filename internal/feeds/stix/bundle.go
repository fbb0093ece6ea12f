package stix

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"

	"antlion/internal/feeds"
)

// WriteBundle streams the selected indicators, one object a line, each after the objects that it
// refers to. It holds only the topics that they have. Progress is called with each indicator.
func WriteBundle(ctx context.Context, feed *feeds.Feed, s feeds.Selection, w io.Writer, progress func()) error {
	return writeBundle(ctx, feed, feed, s, w, progress)
}

func writeBundle(ctx context.Context, feed *feeds.Feed, from ledger, s feeds.Selection, w io.Writer, progress func()) error {
	p, err := readPublisher(ctx, feed, from)
	if err != nil {
		return err
	}
	b := bundle{out: bufio.NewWriter(w), contents: sha256.New(), before: `{"type":"bundle","objects":[` + "\n", has: map[string]bool{}}
	// Even an empty feed has its publisher, since some readers fail on a bundle without objects.
	if err := b.introduce(p, self); err != nil {
		return err
	}
	for in, err := range from.Indicators(ctx, s) {
		if err != nil {
			return err
		}
		for _, topic := range in.Topics {
			if p.needs[topic] == nil { // it is newer than the export's start
				if p, err = readPublisher(ctx, feed, from); err != nil {
					return err
				}
			}
			if err := b.introduce(p, topic); err != nil {
				return err
			}
		}
		for _, object := range p.indicator(in) {
			if err := b.add(object); err != nil {
				return err
			}
		}
		progress()
	}
	// The id comes last so that it can stand for the contents: the same feed gives the same file.
	fmt.Fprintf(b.out, "\n],\"id\":%q}\n", p.id("bundle", string(b.contents.Sum(nil))))
	return b.out.Flush()
}

type bundle struct {
	out      *bufio.Writer
	contents hash.Hash
	before   string          // what precedes the next object
	has      map[string]bool // the shared objects written
}

func (b *bundle) introduce(p *publisher, topic feeds.Topic) error {
	if p.needs[topic] == nil {
		return fmt.Errorf("the feed's ledger lacks the %s %q", topic.Kind, topic.Name)
	}
	for _, i := range p.needs[topic] {
		if object := p.objects[i]; !b.has[object.ID] {
			b.has[object.ID] = true
			if err := b.add(object); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bundle) add(object Object) error {
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	b.contents.Write(text)
	_, err = b.out.Write(append([]byte(b.before), text...))
	b.before = ",\n"
	return err
}
