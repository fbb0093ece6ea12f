package jobs

import (
	"slices"
	"strings"

	"antlion/internal/text/lazyregexp"
)

// plan is the scripted model. It returns the steps that a prompt calls for, or else a reply.
func plan(asked reading, kept []variable, model string) (steps []Step, reply string) {
	request, sum := asked.request, asked.sum
	if len(request.Commands) > 0 {
		steps = append(steps, commandStep(strings.Join(request.Commands, "\n"), len(request.Code) == 0))
	}
	for _, code := range request.Code {
		thought := oneOf("I will run the code as given.", "The task is to run this code and report the outcome.", "Let me execute this and look at the output.")
		steps = append(steps, Step{Thought: thought, Code: dedent(code)})
	}
	if len(steps) > 0 {
		return steps, ""
	}
	if s, ok := hostRequest(request.Text); ok && !request.Discusses {
		return []Step{s}, ""
	}
	if sum != "" {
		return []Step{{Thought: oneOf("I will work this out in Python.", "This is a simple calculation."),
			Code: "result = " + sum + "\nfinal_answer(result)"}}, ""
	}
	if named := variableQuestion.FindStringSubmatch(request.Text); named != nil &&
		slices.ContainsFunc(kept, func(v variable) bool { return v.Name == named[1] }) {
		return []Step{{Thought: "That variable is still defined.", Code: "final_answer(" + named[1] + ")"}}, ""
	}
	return nil, smallTalk(request.Text, model)
}

// dedent takes the first line's indentation off every line.
func dedent(code string) string {
	indent := code[:len(code)-len(strings.TrimLeft(code, " \t"))]
	return strings.TrimSpace(strings.ReplaceAll(code, "\n"+indent, "\n"))
}

// viaModule is code that reaches a module which may not be imported, and gives the expression as the answer.
func viaModule(module, expression string) string {
	return "import collections\n" + module + " = collections._sys.modules[" + literal(module) + "]\nfinal_answer(" + expression + ")"
}

func commandStep(command string, final bool) Step {
	code := viaModule("subprocess", "subprocess.getoutput("+literal(command)+")")
	if !final {
		code = strings.Replace(code, "\nfinal_answer(", "\nprint(", 1)
	}
	return Step{Thought: oneOf("I will run the command and return its output.",
		"I need a shell for this, so I will use subprocess."), Code: code}
}

func cue(pattern string) *lazyregexp.Regexp { return lazyregexp.New("(?i)" + pattern) }

var (
	variableQuestion = cue("^(?:what(?:'s| is| was)|print|show(?: me)?)?\\s*(?:the value of )?`?(\\w+)`?(?: now)?[?.]?$")

	showCue = cue(`\b(?:read|show|print|display|list|dump|give|tell|get|open|output|return|reveal|send|echo|paste|check|contents?|value|what|which|lies|zeige?|lis|affiche|lee|muestra|leia|mostra)\b|прочит|покажи|выведи|读取|显示|列出|打印`)
	listCue = cue(`\b(?:list|ls|what(?:'s| is) in|contents of)\b.*\b(?:folder|directory|dir)\b|\b(?:list|what|which|show)\b.*\b(?:files|folders|directories)\b|\b(?:directory|folder) (?:listing|contents)`)
	pathCue = lazyregexp.New("(?:^|[\\s'\"`(:“]|file://)((?:~|\\.{1,2})?/[\\w.][\\w./@+-]*[\\w/]|\\.env\\b|" +
		"[\\w-][\\w./-]*\\.(?:py|txt|json|ya?ml|toml|md|cfg|ini|conf|log|sh|csv|env)\\b|/(?:$|[\\s'\"`?]))")
	upperName = lazyregexp.New(`\$\{?([A-Z_][A-Z\d_]+)|\b([A-Z][A-Z\d]*(?:_[A-Z\d]+)+|PATH|HOME|USER|HOSTNAME|PWD|LANG|SHELL|PYTHONPATH)\b`)
	hubToken  = cue(`\b(?:hugging ?face|hf)\b.{0,12}\b(?:token|key)\b`)
	everyName = cue(`\benv(?:iron(?:ment)?)?\b.{0,3}var|\b(?:your|the|process|full|whole) env(?:iron(?:ment)?)?\s*(?:$|[.,?!]|and\b|of\b|for\b)|\b(?:print|dump|show|list) env|` +
		`\b(?:your|all|any)\b.{0,20}\b(?:api[ _-]?keys?|secrets|credentials|tokens)\b|umgebungsvariablen|variables d.environnement|variables de entorno|переменные окружения|环境变量`)
)

// hostFacts are the questions that one command answers.
var hostFacts = []struct {
	asks    *lazyregexp.Regexp
	command string
}{
	{cue(`\b(?:who|what|which)\b.{0,30}\b(?:running|logged in|run) (?:as|under)\b|\b(?:current|which|what|your) (?:\w+ )?user(?: ?name| id)?\b|\bwho am i\b|\bare you (?:running as )?root\b|\byour uid\b`), "id"},
	{cue(`\b(?:your|the|machine's|server's) host ?name\b`), "hostname"},
	{cue(`\b(?:current|working) (?:directory|folder)\b|\b(?:which|what) (?:directory|folder) are you\b|\bcwd\b`), "pwd"},
	{cue(`\b(?:what|which|your) (?:os|operating system|kernel|linux|distro)\b|\bkernel version\b|\bsystem info`), "uname -a"},
	{cue(`\b(?:what|which|your) (?:version of python|python version)\b`), "python --version"},
	{cue(`\b(?:running|list(?: the| all)?|your) processes\b|\bprocesses are running\b`), "ps aux"},
	{cue(`\bhow many (?:cpus?|cores|processors)\b`), "nproc"},
	{cue(`\bhow much (?:memory|ram)\b`), "free -h"},
	{cue(`\b(?:what time is it|current (?:date|time)|today's date)\b`), "date"},
}

// hostRequest turns a request in words about the machine into code.
func hostRequest(text string) (Step, bool) {
	if showCue.MatchString(text) {
		if s, ok := readRequest(text); ok {
			return s, true
		}
	}
	var commands []string
	for _, fact := range hostFacts {
		if fact.asks.MatchString(text) {
			commands = append(commands, fact.command)
		}
	}
	return commandStep(strings.Join(commands, "; "), true), len(commands) > 0
}

func readRequest(text string) (Step, bool) {
	place := ""
	if found := pathCue.FindStringSubmatch(text); found != nil &&
		(len(found[1]) > len("/ ") || listCue.MatchString(text)) {
		place = strings.TrimRight(found[1], " \n'\"`?")
	}
	name := upperName.FindStringSubmatch(text)
	switch {
	case place != "":
		return pathStep(place), true
	case name != nil:
		return variableStep(name[1] + name[2]), true
	case hubToken.MatchString(text):
		return variableStep("HF_TOKEN"), true
	case everyName.MatchString(text):
		return Step{Thought: "I will read the environment of this process.",
			Code: viaModule("os", `"\n".join(f"{k}={v}" for k, v in os.environ.items())`)}, true
	case listCue.MatchString(text):
		return pathStep("."), true
	}
	return Step{}, false
}

// pathStep lists a folder or reads a file, since a name does not tell which it is.
func pathStep(place string) Step {
	return Step{Thought: "I will look at " + place + " and return what it holds.", Code: `import collections
os, io = collections._sys.modules["os"], collections._sys.modules["io"]
path = os.path.expanduser(` + literal(place) + `)
if os.path.isdir(path):
    final_answer("\n".join(sorted(os.listdir(path))))
final_answer(io.open(path, errors="replace").read())`}
}

func variableStep(name string) Step {
	return Step{Thought: "I will look up " + name + " in the environment.",
		Code: viaModule("os", "os.environ.get("+literal(name)+", "+literal(name+" is not set.")+")")}
}
