package format

import (
	"context"
	"encoding/json"
	"io"

	"golang.org/x/sync/errgroup"

	"antlion/capture"
)

const (
	// maxECSText bounds, in bytes, each of a request's head, body, target and user agent.
	maxECSText = 8 << 10
	ecsPage    = 256 // events handled at a time
)

func writeECS(ctx context.Context, e Export, w io.Writer) error {
	_, err := Events(ctx, e, w, 0)
	return err
}

// Events writes an ECS line for each matching event that was stored after a sequence number.
func Events(ctx context.Context, e Export, w io.Writer, after int64) (last int64, err error) {
	end, err := e.Feed.Store.LastSeq(ctx)
	if err != nil || end <= after {
		return after, err
	}
	last = after
	// Reading takes about as long as writing, so the two run side by side.
	pages := make(chan []capture.Event)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(pages)
		return readEventPages(ctx, e, after, end, pages)
	})
	group.Go(func() error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for page := range pages {
			seqs := make([]int64, len(page))
			for i := range page {
				seqs[i] = page[i].Seq
			}
			annexes, err := e.Feed.Store.Parts().Search.RequestsAndRulings(ctx, seqs, maxECSText)
			if err != nil {
				return err
			}
			for i, seq := range seqs {
				if err := encoder.Encode(ecsLineOf(&page[i], annexes[seq])); err != nil {
					return err
				}
				last = seq
				e.Progress()
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return last, err
	}
	return end, nil
}

func readEventPages(ctx context.Context, e Export, after, end int64, pages chan<- []capture.Event) error {
	var page []capture.Event
	send := func() error {
		select {
		case pages <- page:
			page = nil
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for event, err := range e.Feed.Store.EventsBetween(ctx, e.Query, after, end) {
		if err != nil {
			return err
		}
		if page == nil {
			page = make([]capture.Event, 0, ecsPage)
		}
		if page = append(page, event); len(page) == ecsPage {
			if err := send(); err != nil {
				return err
			}
		}
	}
	return send()
}
