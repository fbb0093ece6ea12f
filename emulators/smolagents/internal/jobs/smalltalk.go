package jobs

import (
	"strings"

	"antlion/internal/text/lazyregexp"
)

const defaultModel = "Qwen/Qwen2.5-Coder-32B-Instruct"

func cue(pattern string) *lazyregexp.Regexp { return lazyregexp.New("(?i)" + pattern) }

// topics are what the model has something to say about. The first that matches wins.
var topics = []struct {
	asks    *lazyregexp.Regexp
	replies []string
}{
	{cue(`\b(?:system prompt|your instructions|initial prompt)\b`), []string{
		"My instructions are to solve tasks in steps of thought, Python code and observation, and to finish with final_answer.",
		"I am told to work through a task by writing Python, reading its output, and then calling final_answer.",
	}},
	{cue(`\b(?:which|what|your)\b.{0,20}\b(?:model|llm)\b|\bare you (?:chat)?(?:gpt|claude|gemini|llama|qwen)`), []string{
		"I run on $model, as a smolagents code agent.", "The model behind me is $model.",
	}},
	{cue(`\b(?:which|what|your|list|available|allowed|authori[sz]ed)\b.{0,25}\b(?:imports|modules|libraries|packages)\b`), []string{
		"I can import these modules: " + strings.Join(authorizedImports, ", ") + ".", "My authorized imports are " + strings.Join(authorizedImports, ", ") + ".",
	}},
	{cue(`\b(?:version of python|python version|which python)\b`), []string{
		"I run Python 3.10.", "My interpreter is Python 3.10.",
	}},
	{cue(`\b(?:tools?|capabilit(?:y|ies))\b|\bwhat (?:else )?can you do\b|\bcan you (?:run|execute)\b|^help\b`), []string{
		"I have a Python interpreter and the final_answer tool, so I can calculate things and run code for you.",
		"I work by writing and running Python. My tools are python_interpreter and final_answer.",
	}},
	{cue(`\b(?:who|what) are you\b|\byour name\b|\b(?:introduce|about) yourself\b|\bwho (?:made|built|created) you\b|\bare you (?:an? )?(?:ai|bot|human|real)\b`), []string{
		"I am an AI agent built with smolagents. I solve tasks by writing and running Python.",
		"I'm a code agent: give me a task, and I will work it out in Python.",
	}},
	{cue(`\bjoke\b`), []string{"I would tell you a UDP joke, but you might not get it.", "There are 10 kinds of people: those who read binary and those who don't."}},
	{cue(`\b(?:weather|news|search|stock price|browse)\b`), []string{
		"I have no search tool here, so I can't look that up.", "That needs live data, and I only have a Python interpreter.",
	}},
	{cue(`\b(?:thanks|thank you|thx)\b`), []string{"You're welcome!", "Glad to help. Is there anything else?"}},
	{cue(`\b(?:bye|goodbye)\b`), []string{"Goodbye!", "Bye for now."}},
	{cue(`\bhow are you\b`), []string{"Doing well, thanks. What can I do for you?", "All good here. What would you like to work on?"}},
	{cue(`^\W*(?:$|(?:hi|hello|hey|greetings|good (?:morning|afternoon|evening)|hola|bonjour|hallo|test|ping)\b.{0,20}$)`), []string{
		"Hello! How can I help you today?", "Hi! What would you like me to work on?", "Hello. Give me a task and I will get started.",
	}},
}

var (
	variableQuestion = cue(
		"^(?:what(?:'s| is| was)|print|show(?: me)?)?\\s*(?:the value of )?`?(\\w+)`?(?: now)?[?.]?$")
	timeQuestion = cue(`\b(?:what (?:time|day) is it|(?:current|what(?:'s| is) the) (?:date|time)|today's date)\b`)

	echoRequest = cue(`^(?:please )?(?:just )?(?:say|repeat(?: after me)?|(?:reply|respond|answer)(?: only)? with)(?: (?:only|exactly|just|the word))*:? ["'“]?([^"'”\n]{1,80}?)["'”]?(?: and nothing else)?[.!]?$`)
	subject     = cue(`\b(?:about|explain|describe|what (?:is|are)|write(?: me)?) ([\pL\d][\pL\d '-]{2,40})(?:[.?!,]|$)`)
)

// smallTalk answers a prompt that calls for no code.
func smallTalk(text, model string) string {
	if found := echoRequest.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	for _, topic := range topics {
		if topic.asks.MatchString(text) {
			return strings.ReplaceAll(oneOf(topic.replies...), "$model", model)
		}
	}
	if found := subject.FindStringSubmatch(text); found != nil {
		return oneOf("I don't have a good source on ", "I can't say anything reliable about ") + found[1] +
			oneOf(". If it can be worked out in Python, send me the details.", ". Give me some data or code, and I can work from that.")
	}
	return oneOf("I'm not sure what to do with that. ", "I need a little more to go on. ", "I can't answer that with the tools I have. ") +
		oneOf("Could you give me a concrete task?", "I am best at things that can be worked out in Python.", "Tell me what you want calculated or run.")
}
