package retention

import "antlion/capture"

// A grade says how long an event is kept: the lowest goes first. The numbers are stored.
// A lot is graded again before it is removed, so a stored grade may be too low, but must never be too high.
type grade int

const (
	gradeNoise  grade = iota
	gradeRepeat       // an exploit or a mention that adds nothing new
	gradePath         // the first example of an unrouted path, or a further use of a honeytoken
	// the first example of a finding or a kind of run, or a visitor's first leak or use of a honeytoken
	gradeFinding
	gradeVariant   // the first sighting of an exploit payload with a known family and no new indicator
	gradeFirst     // the first exploit of a family, or the first to name an indicator
	gradeAnnotated // its source, or a payload or family in it, is annotated
	gradeExhibit   // the first example of an annotated payload or family

	leastKeepsake = gradePath
	// The grades below leastDistinct can be had without writing any new code.
	leastDistinct = gradeVariant
)

// eventFacts are what an event's grade depends on, apart from its payloads.
type eventFacts struct {
	verdict         capture.Verdict
	activity        capture.Activity
	sourceAnnotated bool
	// firstHolding says that it is a visitor's first leak or use of a honeytoken.
	firstHolding, usedToken     bool
	firstOfFinding, firstOfPath bool
}

func (f eventFacts) grade() grade {
	switch {
	case f.sourceAnnotated:
		return gradeAnnotated
	case f.activity == capture.ActivityWebExploit, f.activity == capture.ActivityProbe:
		return gradeNoise
	case f.firstHolding, f.firstOfFinding:
		return gradeFinding
	case f.firstOfPath, f.usedToken:
		return gradePath
	case f.verdict == capture.Exploit, f.verdict == capture.Mention:
		return gradeRepeat
	}
	return gradeNoise
}

// payloadFacts are what a payload adds to the grade of an event that carries it.
type payloadFacts struct {
	firstEvent                          int64
	exploit, annotated, familyAnnotated bool
	// startsFamily says that it is its family's first exploit, and newIndicator
	// that no earlier exploit named one of its.
	startsFamily, newIndicator bool
}

func (f payloadFacts) grade(event int64, activity capture.Activity) grade {
	first := event == f.firstEvent
	firstExploit := first && f.exploit
	switch {
	case f.annotated && first, f.familyAnnotated && firstExploit && f.startsFamily:
		return gradeExhibit
	case f.annotated, f.familyAnnotated:
		return gradeAnnotated
	case activity == capture.ActivityWebExploit:
		return gradeNoise
	case firstExploit && (f.startsFamily || f.newIndicator):
		return gradeFirst
	case firstExploit:
		return gradeVariant
	}
	return gradeNoise
}
