package command

import (
	"slices"
	"strconv"
	"strings"
)

// A text is a word, a file or what goes through a pipe.
type text struct {
	s     string
	steps []string // the decodings it came through
}

const maxDecodingSteps = 32

func (t text) decoded(s, step string) text {
	return text{s, append(slices.Clip(t.steps[:min(len(t.steps), maxDecodingSteps)]), step)}
}

// A builder joins texts, keeping the longest history among them.
type builder struct {
	buffer strings.Builder
	steps  []string
}

func (r *reader) write(b *builder, t text) {
	if r.spend(&r.bytes, len(t.s)) {
		b.buffer.WriteString(t.s)
		b.steps = longer(b.steps, t.steps)
	}
}

func (b *builder) text() text { return text{b.buffer.String(), b.steps} }

func longer(a, b []string) []string {
	if len(b) > len(a) {
		return b
	}
	return a
}

// An unknown is text that cannot be computed, such as a server's reply. It
// travels through variables, pipes and files as the marker ‹%index›, so that
// whatever finally runs or saves it can tell where it came from.
type unknown struct {
	spelling string   // how the line wrote it, if as an expansion
	from     *contact // the connection it arrived over
	session  bool     // it is the output of an interactive shell
}

const (
	markerOpen  = "‹"
	markerClose = "›"
	ownMarker   = markerOpen + "%"
	// output stands for what a program prints when nothing is known about that.
	output = markerOpen + "output" + markerClose
)

func (r *reader) mark(u unknown) text {
	if len(r.unknowns) == maxUnknowns {
		r.Partial = true
		return text{s: output}
	}
	r.unknowns = append(r.unknowns, u)
	return text{s: ownMarker + strconv.Itoa(len(r.unknowns)-1) + markerClose}
}

// lookup reads the index at the start of s, which follows an ownMarker.
func (r *reader) lookup(s string) (u unknown, rest string) {
	digits, rest, _ := strings.Cut(s, markerClose)
	if i, err := strconv.Atoi(digits); err == nil && 0 <= i && i < len(r.unknowns) {
		u = r.unknowns[i]
	}
	return u, rest
}

// origin merges what is known about the unknown parts of s.
func (r *reader) origin(s string) (merged unknown) {
	for {
		_, after, ok := strings.Cut(s, ownMarker)
		if !ok {
			return merged
		}
		var u unknown
		if u, s = r.lookup(after); u.from != nil {
			merged.from = u.from
		}
		merged.session = merged.session || u.session
	}
}

// derived is the unknown result of processing s.
func (r *reader) derived(s string) text {
	if u := r.origin(s); u != (unknown{}) {
		return r.mark(u)
	}
	return text{s: output}
}

// show spells the unknown parts of s as the line wrote them.
func (r *reader) show(s string) string {
	if !strings.Contains(s, ownMarker) {
		return s
	}
	var shown strings.Builder
	for {
		before, after, ok := strings.Cut(s, ownMarker)
		shown.WriteString(before)
		if !ok {
			return shown.String()
		}
		var u unknown
		if u, s = r.lookup(after); u.spelling == "" || !r.spend(&r.bytes, len(u.spelling)) {
			u.spelling = output
		}
		shown.WriteString(u.spelling)
	}
}

func isKnown(s string) bool { return !strings.Contains(s, markerOpen) }

func withoutUnknowns(s string) string {
	var known strings.Builder
	for s != "" {
		before, after, _ := strings.Cut(s, markerOpen)
		known.WriteString(before)
		_, s, _ = strings.Cut(after, markerClose)
	}
	return known.String()
}
