package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"antlion/capture"
)

// Changes sums up a reclassification. Apart from Events and Named, it counts payloads.
type Changes struct {
	Version    int            `json:"classifier_version"`
	Payloads   int            `json:"payloads"`
	Verdicts   map[string]int `json:"verdicts"` // by change, such as "benign to exploit"
	Severities int            `json:"severities"`
	Techniques int            `json:"techniques"`
	Families   int            `json:"families"`
	Novel      int            `json:"novel"`
	Killers    int            `json:"worker_killers"`
	Events     int            `json:"events"`
	Named      int            `json:"named_events"` // given other signatures, another model or another activity
}

// NewChanges returns an empty summary.
func NewChanges(version int) *Changes { return &Changes{Version: version, Verdicts: map[string]int{}} }

// Add counts a payload's new analysis.
func (c *Changes) Add(before, after capture.Analysis) {
	c.Payloads++
	if before.Verdict != after.Verdict {
		c.Verdicts[fmt.Sprintf("%s to %s", cmp.Or(before.Verdict, "pending"), after.Verdict)]++
	}
	if before.Severity != after.Severity {
		c.Severities++
	}
	if !slices.Equal(before.Techniques, after.Techniques) {
		c.Techniques++
	}
	if before.Family != after.Family {
		c.Families++
	}
	if after.Novel && !before.Novel {
		c.Novel++
	}
}

// Changes prints the summary.
func (s *Screen) Changes(c *Changes) {
	fmt.Fprintf(s, "Reclassified %s with classifier %d, and updated %s.\n", Count(c.Payloads, "payload"), c.Version, Count(c.Events, "event"))
	line := func(n int, what string) {
		if n > 0 {
			fmt.Fprintf(s, "%8d  %s\n", n, what)
		}
	}
	for _, change := range slices.Sorted(maps.Keys(c.Verdicts)) {
		line(c.Verdicts[change], "from "+change)
	}
	line(c.Severities, "with another severity")
	line(c.Techniques, "with other techniques")
	line(c.Families, "in another family")
	line(c.Novel, "newly novel: antlion payloads is:novel")
	line(c.Killers, "ended a worker, and so could be read only in part")
	if c.Named > 0 {
		fmt.Fprintf(s, "Named %s anew.\n", Count(c.Named, "request"))
	}
}
