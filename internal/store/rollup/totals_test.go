package rollup_test

import (
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/testkit/storetest"
)

func TestAnIndicatorForgetsAPayloadThatNoLongerNamesIt(t *testing.T) {
	s := storetest.New(t)
	named := []string{"one.example"}
	for i, text := range []string{"first", "middle", "last"} {
		e := storetest.EventFrom("203.0.113.7", time.Duration(i)*time.Hour)
		e.Submissions[0].Payload = &capture.Payload{Hash: capture.HashOf(text), Text: text,
			Analysis: capture.Analysis{Version: 1, Indicators: named}}
		s.Must(s.SaveEvent(t.Context(), e))
	}
	s.Must(s.Revise.Reclassify(t.Context(), 2, func(text string) capture.Analysis {
		if text == "middle" {
			return capture.Analysis{Version: 2, Indicators: named}
		}
		return capture.Analysis{Version: 2}
	}, func(_, _ capture.Analysis) {}))
	got, _, err := s.Search.IndicatorPage(t.Context(), "", search.Bookmark{}, 10)
	if at := storetest.Noon.Add(time.Hour); err != nil || len(got) != 1 || got[0].Payloads != 1 ||
		!got[0].FirstSeen.Equal(at) || !got[0].LastSeen.Equal(at) {
		t.Errorf("got %+v, %v", got, err)
	}
}
