// Package classify says what a payload is: its verdict, techniques, intents and family.
//
// [Analyze] reads a text as Python source or as a message with code in it. Every
// reader reports to one findings value, which becomes the analysis. [LooksLikeCode]
// picks the strings worth keeping as payloads, [Attribute] names an event's CVEs,
// and [Techniques] is the catalogue. Nothing here runs what it reads.
package classify

import "antlion/capture"

// Version rises whenever the same text could get a different analysis.
const Version = 1

// Analyze classifies text. The result depends on nothing else.
func Analyze(text string) capture.Analysis {
	return scan(text).analysis(text)
}
