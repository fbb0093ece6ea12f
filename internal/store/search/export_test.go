package search

import "antlion/internal/query"

const (
	NewestWindow       = newestWindow
	MaxPageEvents      = maxPageEvents
	SearchPage         = searchPage
	MaxComparedLine    = maxComparedLine
	MaxStepReply       = maxStepReply
	MinStepReply       = minStepReply
	MaxTimelineReplies = maxTimelineReplies
	EndSteps           = endSteps
)

func HasFilter(t query.Term) bool {
	f := filterFor(t)
	return f.event != nil || f.payload != nil
}
