package classify

import (
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

var (
	shellShebang = lazyregexp.New(`^#![ \t]*/(?:usr/)?bin/(?:env )?(?:ba|da|a|z)?sh[ \t\r]*\n`)
	// shellOneLiner opens a line that can only be shell: an inline script, or commands joined together.
	shellOneLiner = lazyregexp.New(`^(?:\w+=\S* +)*(?:/[\w/]+/)?(?:(?:ba|da|a|z)?sh +-\w*c +\S|` +
		`\(?(?:cd|mkdir|nohup|busybox|` + shellPrograms + `)(?: +[-/~$.'"\d][^;|&]*| +\w+://[^;|&]*)(?:;|&&|\|))`)
	shellQuoted = lazyregexp.New(`(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"`)
)

// readScript takes a shell script of one command, and reports whether text is one.
func (e *examination) readScript(text string) bool {
	line := strings.TrimSpace(shellShebang.ReplaceAllString(text, ""))
	if !shellShebang.MatchString(text) || !isOneCommandLine(line) {
		return false
	}
	e.takeCommandLine(line, text)
	return true
}

// readOneLiner takes a text that is only a shell line, if that serves an intruder.
func (e *examination) readOneLiner(text string) {
	line := strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	if len(line) <= maxEffectBytes && shellOneLiner.MatchString(line) && isOneCommandLine(line) && e.servesIntruder(line, true) {
		e.takeCommandLine(line, text)
	}
}

func isOneCommandLine(line string) bool {
	return line != "" && line[0] != '#' && !strings.Contains(shellQuoted.ReplaceAllString(line, ""), "\n")
}

func (e *examination) takeCommandLine(line, text string) {
	e.commandLine, e.shape = true, nil
	e.cause(effect.Command, line, span{End: len(text)})
}
