package classify

import (
	"antlion/internal/classify/prose"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/textfile"
)

// ReadRequest returns what a chat message asks to have run, which is exactly what [Analyze] judges.
func ReadRequest(text string) prose.Request {
	if len(text) > maxParsedBytes {
		x, _ := squeezeToFit(text)
		text = string(x.text)
	}
	if tree, faults := py.Parse(text); isSource(text, tree, faults) {
		return prose.Request{Code: []prose.Code{{Text: text, Tree: tree, Block: true}}}
	}
	e := newExamination(newFindings())
	defer e.close()
	if !e.readShell(text) {
		return prose.Read(text, dangerOf)
	}
	r := prose.Request{OnlyShell: true}
	if e.alarms > 0 {
		r.Actions = []prose.Action{{Effect: effect.Effect{Kind: effect.Command, Subject: textfile.Tidy(text)}}}
	}
	return r
}
