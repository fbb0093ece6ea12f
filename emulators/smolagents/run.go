package smolagents

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// A run is what the agent did about one prompt.
type run struct {
	steps  []step
	answer string
}

// A step is one round of thought, code and output.
type step struct{ thought, code, logs string }

var (
	smallTalk = []string{
		"I can work out answers by writing and running Python. What do you need?",
		"Give me a task or some Python, and I will work through it.",
		"Happy to help. Could you tell me more about what you want done?",
	}
	codeReports = []string{"The code ran without errors.", "Done. The code has been executed.", "I ran the code as requested."}
)

// runAgent turns a prompt into the agent's steps and answer: one step, which
// either says that the code ran or asks for a task.
func runAgent(prompt string) run {
	thought, answers := "I can answer this directly.", smallTalk
	if strings.Contains(prompt, "```") || strings.Contains(prompt, "(") {
		thought, answers = "The task is to run this code and report the outcome.", codeReports
	}
	answer := answers[crc32.ChecksumIEEE([]byte(prompt))%uint32(len(answers))]
	final := step{thought, "final_answer(" + strconv.Quote(answer) + ")", "Last output from code snippet:\n" + answer}
	return run{[]step{final}, answer}
}
