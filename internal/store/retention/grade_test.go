package retention

import (
	"slices"
	"testing"

	"antlion/capture"
)

func TestStoredGradesKeepTheirNumbers(t *testing.T) {
	got := []grade{
		gradeNoise, gradeRepeat, gradePath, gradeFinding, gradeVariant, gradeFirst, gradeAnnotated, gradeExhibit,
	}
	if !slices.Equal(got, []grade{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("the grades are %v: a change needs a migration", got)
	}
}

func TestGradeOfAnEvent(t *testing.T) {
	for _, c := range []struct {
		facts eventFacts
		want  grade
	}{
		{eventFacts{verdict: capture.Benign}, gradeNoise},
		{eventFacts{verdict: capture.Mention}, gradeRepeat},
		{eventFacts{verdict: capture.Exploit}, gradeRepeat},
		{eventFacts{verdict: capture.Benign, firstOfPath: true}, gradePath},
		{eventFacts{verdict: capture.Exploit, usedToken: true}, gradePath},
		{eventFacts{verdict: capture.Exploit, usedToken: true, firstHolding: true}, gradeFinding},
		{eventFacts{verdict: capture.Benign, firstHolding: true}, gradeFinding},
		{eventFacts{verdict: capture.Exploit, firstOfPath: true, firstOfFinding: true}, gradeFinding},
		{eventFacts{verdict: capture.Benign, sourceAnnotated: true}, gradeAnnotated},
		{eventFacts{verdict: capture.Exploit, firstOfFinding: true, sourceAnnotated: true}, gradeAnnotated},
	} {
		if got := c.facts.grade(); got != c.want {
			t.Errorf("%+v has grade %d, want %d", c.facts, got, c.want)
		}
	}
}

func TestGradeThatAPayloadGives(t *testing.T) {
	for _, c := range []struct {
		facts        payloadFacts
		first, later grade
	}{
		{payloadFacts{}, gradeNoise, gradeNoise},
		{payloadFacts{startsFamily: true, newIndicator: true}, gradeNoise, gradeNoise},
		{payloadFacts{exploit: true}, gradeVariant, gradeNoise},
		{payloadFacts{exploit: true, startsFamily: true}, gradeFirst, gradeNoise},
		{payloadFacts{exploit: true, newIndicator: true}, gradeFirst, gradeNoise},
		{payloadFacts{annotated: true}, gradeExhibit, gradeAnnotated},
		{payloadFacts{familyAnnotated: true, startsFamily: true}, gradeAnnotated, gradeAnnotated},
		{payloadFacts{familyAnnotated: true, exploit: true, newIndicator: true}, gradeAnnotated, gradeAnnotated},
		{payloadFacts{familyAnnotated: true, exploit: true, startsFamily: true}, gradeExhibit, gradeAnnotated},
	} {
		c.facts.firstEvent = 7
		if first, later := c.facts.grade(7, capture.ActivityCodeExecution),
			c.facts.grade(8, capture.ActivityCodeExecution); first != c.first || later != c.later {
			t.Errorf("%+v gives %d and then %d, want %d and %d", c.facts, first, later, c.first, c.later)
		}
	}
}
