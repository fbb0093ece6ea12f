package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/lists"
	"antlion/internal/sim/aliases"
	"antlion/internal/sim/effect"
)

// What an explorer cannot know travels through variables, pipes and files as a mark.
const (
	markOpen, markClose = "‹", "›"
	// replyOpen starts the mark of an answer from the network, and is followed by the request's number.
	replyOpen = markOpen + "reply-"
	// maxDecoders bounds the chain that an origin remembers.
	maxDecoders = 32
)

var (
	// describers print facts about the host or the network.
	describers = lists.Words(`ls stat file du find date printenv getent getconf pgrep readlink realpath ping nslookup
		dig host ssh git pip pip3 apt apt-get apk`)
	// filters compute their output from their input, so a mark would not survive them.
	// Decoders have the name of their step.
	filters = aliases.Expand(map[string]string{
		"grep egrep fgrep sed awk mawk gawk cut head tail wc strings od md5sum sha1sum sha256sum sha512sum": "",
		"base64 openssl": "base64", "base32": "base32", "xxd": "hex", "rev": "reverse", "tr": "tr",
		"gzip gunzip zcat": "gzip", "bzip2 bunzip2 bzcat": "bzip2",
	})
	// hostVariables are set by the shell itself, to something else on each host.
	hostVariables = lists.Words("$ RANDOM HOSTNAME UID EUID BASHPID")
)

func mark(name string) string { return markOpen + name + markClose }

func hasMark(text string) bool {
	return strings.Contains(text, markOpen) || strings.Contains(text, markClose)
}

// mapMarks replaces each mark by what replace makes of its name.
func mapMarks(text string, replace func(name string) string) string {
	if !strings.Contains(text, markOpen) {
		return text
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, markOpen)
		name, after, closed := strings.Cut(rest, markClose)
		if !closed {
			return out.String() + text
		}
		out.WriteString(before + replace(name))
		text = after
	}
}

func withoutMarks(text string) string { return mapMarks(text, func(string) string { return "" }) }

func isUnknown(text string) bool { return strings.TrimSpace(withoutMarks(text)) == "" }

// plainMarks takes out of Python's marks, such as ‹os.getcwd()›, what a shell would take for syntax.
// Marks have no blanks, so text between two stray brackets is left as it is.
func plainMarks(text string) string {
	return mapMarks(text, func(name string) string {
		if strings.ContainsAny(name, " \t\n;|") {
			return mark(name)
		}
		return mark(markSyntax.Replace(name))
	})
}

var markSyntax = strings.NewReplacer("(", "", ")", "", "[", "", "]", "", "$", "", "<", "", ">", "", "'", "", `"`, "")

// repliesIn returns the reply marks in text, a line each.
func repliesIn(text string) string {
	var replies strings.Builder
	mapMarks(text, func(name string) string {
		if strings.HasPrefix(mark(name), replyOpen) {
			replies.WriteString(mark(name) + "\n")
		}
		return ""
	})
	return replies.String()
}

// reply returns the mark that stands for the answer to a request.
func (x *Explorer) reply(request effect.Effect) []byte {
	i := len(x.requests) - 1
	if i < 0 || x.requests[i] != request {
		x.requests, i = append(x.requests, request), i+1
	}
	return []byte(replyOpen + strconv.Itoa(i) + markClose + "\n")
}

// usesReplies reports as downloads the answers in a text that is saved, or with [effect.Run] run.
func (s *shell) usesReplies(text, how string) {
	if !s.exploring() {
		return
	}
	s.Budget.Scan(len(text))
	for line := range strings.Lines(repliesIn(text)) {
		s.Budget.Step(lookupSteps)
		i, err := strconv.Atoi(strings.TrimSuffix(line[len(replyOpen):], markClose+"\n"))
		requests := s.explorer.requests
		// The answer to what is sent is only a receipt, unless it is run.
		if err == nil && i >= 0 && i < len(requests) && (how == effect.Run || requests[i].Detail == "GET") {
			s.Cause(effect.Effect{Kind: effect.Download, Subject: requests[i].Subject, Detail: how})
		}
	}
}

// printUnknown stands in for a program's output while exploring.
func (p *process) printUnknown() {
	if p.sh.exploring() {
		p.println(mark(p.name))
	}
}

// A filtering is what an explored filter has read.
type filtering struct {
	// unknown holds the marks to print in place of the lines that it was not shown.
	unknown string
	sawAny  bool
	via     []string
}

// perform runs a program. While exploring, it lets none print what it only seems to know.
func (p *process) perform(run command) {
	step, filter := filters[p.name]
	if !p.sh.exploring() || !filter && !describers[p.name] {
		run(p)
		return
	}
	stdout, own, name := p.stdout, &output{budget: p.Budget}, p.name
	if p.stdout = own; filter {
		p.filtering = &filtering{}
	}
	run(p)
	if p.stdout = stdout; !filter {
		p.print(repliesIn(string(own.data)))
		p.printUnknown()
		return
	}
	// What it makes of no input, or a count or digest of a part, is not what the real one would print.
	if f := p.filtering; f.unknown != "" && (!f.sawAny || name == "wc" || strings.HasSuffix(name, "sum")) {
		own.data = nil
	}
	p.stdout.add(own.data)
	p.print(p.filtering.unknown)
	switch args := strings.ToLower(strings.Join(p.args, " ")); {
	case name == "tr" && strings.Contains(args, "n-za-m"):
		step = "rot13"
	case name == "tr" && strings.HasPrefix(args, "-"):
		step = ""
	}
	p.noteDecoded(string(own.data), p.filtering.via, step)
}

// noteDecoded remembers how a text came to be, in case it is run.
func (p *process) noteDecoded(text string, via []string, step string) {
	if step != "" && len(via) < maxDecoders {
		via = append(slices.Clip(via), step)
	}
	if text = strings.TrimSpace(text); p.sh.exploring() && len(via) > 0 && text != "" {
		p.Budget.Alloc(variableSize + len(text))
		p.sh.explorer.origins[text] = Script{Text: text, Via: via}
	}
}

// known returns the input that a process may see: for a filter, the lines without marks.
func (p *process) known(data []byte) []byte {
	f := p.filtering
	if f == nil {
		return data
	}
	p.Budget.Alloc(len(data))
	text := string(data)
	if f.via = p.sh.explorer.origins[strings.TrimSpace(text)].Via; !hasMark(text) {
		f.sawAny = true
		return data
	}
	f.unknown = cmp.Or(repliesIn(text), f.unknown, mark(p.name)+"\n")
	var kept []byte
	for line := range strings.Lines(text) {
		if p.Budget.Step(1); !hasMark(line) {
			kept = append(kept, line...)
		}
	}
	f.sawAny = f.sawAny || len(kept) > 0
	return kept
}

// guessFile returns what an explored command reads from a file: what the payload put there, or else a mark.
func (p *process) guessFile(name string) []byte {
	if p.Host.Abs(name) == "/dev/null" {
		return nil
	}
	data, own := p.Host.Written(name)
	if !own {
		return []byte(mark("file") + "\n")
	}
	p.Budget.Alloc(variableSize + len(data))
	text, origins := strings.TrimSpace(string(data)), p.sh.explorer.origins
	origins[text] = Script{Text: text, Via: origins[text].Via, File: p.Host.Abs(name)}
	return data
}

// guess returns a variable's value while exploring. One that is not set may be on the real host,
// if it is named like one of the environment or would complete a URL. Otherwise it is padding.
func (e *expansion) guess(name string, v expand.Variable) expand.Variable {
	_, own := e.vars[name]
	inherited := syntax.ValidName(name) && name == strings.ToUpper(name)
	if !own && (hostVariables[name] || !v.Set && (inherited || e.inURL && name != "9")) {
		e.Cause(effect.Effect{Kind: effect.ReadEnv, Subject: name, Detail: effect.Expanded})
		if !slices.Contains(e.defaulted, name) {
			v = stringVariable(mark(strings.Trim(name, "$")))
		}
	}
	if e.computes && hasMark(v.Str) {
		v.Str = strings.Repeat(mark(""), maxIFS) // so that any slice of it is unknown too
	}
	return v
}

// knownProgram takes the marks out of a command's name, which are usually unset variables as in $SUDO or who${X}ami.
func (s *shell) knownProgram(argv []string) []string {
	for s.exploring() && len(argv) > 0 && hasMark(argv[0]) && !strings.Contains(argv[0], "/") {
		s.usesReplies(argv[0], effect.Run)
		if name := withoutMarks(argv[0]); name != "" || len(argv) == 1 {
			return append([]string{cmp.Or(name, ":")}, argv[1:]...)
		}
		argv = argv[1:]
	}
	return argv
}
