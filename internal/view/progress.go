package view

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	barWidth       = 24
	redrawInterval = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
)

// A Progress is a bar that redraws itself on a terminal, and is silent elsewhere.
type Progress struct {
	screen      *Screen
	label       string
	done, total int
	redraw      rate.Sometimes
}

// NewProgress starts a bar. The total is an estimate, and may be passed.
func NewProgress(s *Screen, label string, total int) *Progress {
	p := &Progress{screen: s, label: label, total: total, redraw: rate.Sometimes{Interval: redrawInterval}}
	p.Add(0)
	return p
}

// NewCounter starts a count of work whose total is not known.
func NewCounter(s *Screen, label string) *Progress { return NewProgress(s, label, -1) }

// Set replaces both figures.
func (p *Progress) Set(done, total int) {
	p.done, p.total = done, total
	p.Add(0)
}

// Add counts n more as done.
func (p *Progress) Add(n int) {
	p.done += n
	if total := max(p.total, p.done); total > 0 {
		p.redraw.Do(func() {
			if p.total < 0 {
				p.screen.Status(fmt.Sprintf("%s %d", p.label, p.done))
				return
			}
			filled := barWidth * p.done / total
			p.screen.Status(fmt.Sprintf("%s [%-*s] %3d%%  %d/%d",
				p.label, barWidth, strings.Repeat("#", filled), 100*p.done/total, p.done, total))
		})
	}
}

// Clear takes the bar off the screen.
func (p *Progress) Clear() { p.screen.Status("") }
