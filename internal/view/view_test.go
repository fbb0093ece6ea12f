package view

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/text/inert"
)

var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"a", " ", "日本", "e\u0301", "\x1b[2J", "\u009b", "\x7f", "\u202e", "\U000e0041", "\xff", "\x00", "\r", "\n", "\t", `"`, `\`}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "")
})

func render(t interface{ Fatal(...any) }, width int, draw func(*Screen)) string {
	var out bytes.Buffer
	s := NewScreen(&out)
	s.Width = width
	draw(s)
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
	if inert.Text(out.String()) != out.String() {
		t.Fatal("not inert: ", inert.Text(out.String()))
	}
	return out.String()
}

func TestJSONIsInertAndLossless(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := hostile.Draw(t, "text")
		line := render(t, 0, func(s *Screen) {
			if err := WriteJSON(s, NewAnalysed(&capture.Payload{Text: text})); err != nil {
				t.Fatal(err)
			}
		})
		var got Analysed
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
		if got.Text != text && string(got.TextBase64) != text || strings.Count(line, "\n") != 1 || strings.Contains(line, "null") {
			t.Fatalf("%q became %s", text, line)
		}
	})
}

func TestTableIsAlignedAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, rows := rapid.IntRange(30, 150).Draw(t, "width"), rapid.SliceOfN(hostile, 1, 5).Draw(t, "rows")
		out := render(t, width, func(s *Screen) {
			same := func(row string) string { return row }
			table := Table[string]{screen: s, columns: []column[string]{
				{title: "A", cell: same, elastic: true},
				{title: "|", cell: func(string) string { return "|" }},
				{title: "B", cell: same, elastic: true},
			}}
			for _, row := range rows {
				if err := table.Add(row); err != nil {
					t.Fatal(err)
				}
			}
			if err := table.Flush(); err != nil {
				t.Fatal(err)
			}
		})
		for line := range strings.Lines(out) {
			before, _, _ := strings.Cut(line, "|")
			if uniseg.StringWidth(before) != strings.Index(out, "|") || uniseg.StringWidth(line) > width {
				t.Fatalf("at width %d:\n%s", width, out)
			}
		}
	})
}

func TestReportIsInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, offset := hostile.Draw(t, "text"), rapid.IntRange(-1, 200)
		p := &capture.Payload{Text: text, Analysis: capture.Analysis{
			Commands: []string{text}, Indicators: []string{text},
			Layers: []capture.Layer{{Kind: text, Via: []string{text}, Text: text}}, Effects: []capture.Effect{{Kind: text, Subject: text, Detail: text}},
			Evidence: []capture.Evidence{{Start: offset.Draw(t, "start"), End: offset.Draw(t, "end")}},
		}}
		render(t, rapid.IntRange(0, 80).Draw(t, "width"), func(s *Screen) {
			s.Event(&capture.Event{
				Head: []byte(text), Body: []byte(text), ReplyBody: []byte(text), Sensor: text,
				Model: text, Signatures: []capture.Signature{{Name: text}}, Run: capture.Run{
					Severity: capture.SeverityLow, Effects: p.Analysis.Effects,
					Intents: []string{text}, Commands: []string{text}, Indicators: []string{text},
				},
				Credentials: []capture.Credential{{Secret: text}}, Submissions: []capture.Submission{{Field: text, Payload: p}},
			}, "")
		})
	})
}

func TestCaretsFollowWideEscapedAndWrappedText(t *testing.T) {
	const text = "a\n\t日\x1b = g.gi_frame\n"
	at := strings.Index(text, "gi_frame")
	evidence := []capture.Evidence{{Technique: "frame-walk", Start: at, End: at + len("gi_frame")}}
	for width, want := range map[int]string{
		0:  "  1 | a\n  2 |     日\\x1b = g.gi_frame\n    :                ^^^^^^^^ frame-walk\n",
		19: "  1 | a\n  2 |     日\\x1b = \n    | g.gi_frame\n    :   ^^^^^^^^ frame-walk\n",
	} {
		if got := render(t, width, func(s *Screen) { s.source(text, evidence) }); got != want {
			t.Errorf("at width %d, got\n%swant\n%s", width, got, want)
		}
	}
}
