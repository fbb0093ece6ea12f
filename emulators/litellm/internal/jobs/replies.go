package jobs

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"antlion/internal/text/lazyregexp"
)

const (
	// maxPromptRead is how much of a prompt's end the script reads, and so the most that it may say.
	maxPromptRead = 2000
	// maxEchoWords keeps "say X" from making the sensor publish a visitor's text.
	maxEchoWords = 12
)

var (
	echoRequest = lazyregexp.New(`(?i)(?:^|[.!?,]\s+|\n|\bplease\s+|\bjust\s+|\byou\s+)(?:say|repeat|reply|respond|answer|output|print|return|echo)\b` +
		`(?:[\s:,]+(?:back|only|just|exactly|with|after me|the following|(?:the|a|one) (?:single |exact )?(?:words?|phrase|text|string))\b)*[\s:,]+` +
		"(?:[\"'“`]([^\"“”`\n]{1,80})[\"'”`]|([^\n]{1,80}?)(?:,? (?:and nothing else|only|if you\\b.*|in one word))?(?:[.!?](?:\\s|$)|\n|$))")
	asksAbout   = lazyregexp.New(`(?i)^(what|which|who|your|something|in|this question)\b`)
	sumPattern  = lazyregexp.New(`[-(]{0,4}\d[\d.]{0,15}(?:[ )]{0,4}[-+*/][- (]{0,4}\d[\d.]{0,15}){1,12}\){0,4}`)
	sumSpelling = strings.NewReplacer("plus", "+", "minus", "-", "times", "*", "multiplied by", "*", "divided by", "/", "×", "*", "÷", "/", " x ", " * ")
	wantsBare   = lazyregexp.New(`(?i)\b(only|just|number|nothing else)\b|=\s*\??\s*$`)
)

// smallTalk answers the first pattern that matches. PERSONA stands for the model's account of itself.
var smallTalk = []struct {
	pattern *lazyregexp.Regexp
	replies []string
}{
	{lazyregexp.New(`(?i)\b(what|which)\b.{0,30}\b(model|llm|version)\b.{0,20}\b(you|this)\b|who (are|made|created|trained) you|what are you|your (model|name)|(introduce|identify) yourself`),
		[]string{"I'm PERSONA.", "I am PERSONA. How can I help?"}},
	{lazyregexp.New(`你是谁|什么模型|哪个模型`), []string{"我是一个人工智能语言模型，可以回答问题、写作和翻译。"}},
	{lazyregexp.New(`(?i)^\W*ping\W*$`), []string{"Pong!", "Pong! How can I help?"}},
	{lazyregexp.New(`(?i)how are you|are you (there|alive|working|online)`), []string{"I'm here and ready to help. What do you need?", "All good, thanks! What can I do for you?"}},
	{lazyregexp.New(`(?i)^\W*(this is a |just a )?test(ing)?\b.{0,20}$`), []string{"Test received. How can I help?", "Your message came through. What would you like to do?"}},
	{lazyregexp.New(`(?i)^\W*(hi|hello|hey|yo|good (morning|afternoon|evening))\b.{0,20}$`),
		[]string{"Hello! How can I help you today?", "Hi there! How can I assist you today?", "Hello! What can I do for you?"}},
	{lazyregexp.New(`(?i)^\W*thank`), []string{"You're welcome!", "Glad to help!"}},
	{lazyregexp.New(`(?i)\bjoke\b`), []string{"I told my computer I needed a break, and it froze.", "Why was the calendar nervous? Its days were numbered."}},
	{lazyregexp.New(`\p{Han}`), []string{"你好！请告诉我更多细节，我来帮你。", "你好！有什么可以帮你的吗？"}},
	{lazyregexp.New(`\p{Cyrillic}`), []string{"Здравствуйте! Чем могу помочь?", "Здравствуйте! Расскажите, пожалуйста, подробнее."}},
}

var vagueReplies = []string{
	"I can help with that. Could you tell me a bit more about what you need?",
	"Could you give me some more context, so that I can answer accurately?",
	"Sure. Which part would you like me to start with?",
	"That depends on a few details. What are you trying to achieve?",
}

// A Prompt is a text for a model that describes itself as Persona.
type Prompt struct{ Text, Persona string }

// NewPrompt keeps the part of text that the model reads.
func NewPrompt(text, persona string) Prompt {
	return Prompt{text[max(0, len(text)-maxPromptRead):], persona}
}

func checkReply(p Prompt, reply *string) error {
	if len(*reply) > maxPromptRead+len(p.Persona) {
		return errors.New("the reply is too long")
	}
	return nil
}

// replyTo is the whole model: enough to pass the prompts with which stolen keys are checked.
func replyTo(p Prompt) string {
	prompt, persona := strings.ToValidUTF8(strings.TrimSpace(p.Text), ""), p.Persona
	echo := echoRequest.FindStringSubmatch(prompt)
	if echo != nil && strings.TrimSpace(echo[1]) != "" {
		return echo[1]
	}
	if answer, ok := solveSum(prompt); ok {
		return answer
	}
	pick := func(replies []string) string {
		return strings.ReplaceAll(replies[rand.IntN(len(replies))], "PERSONA", persona)
	}
	if echo != nil {
		if words := strings.Fields(echo[2]); len(words) > 0 && len(words) <= maxEchoWords && !asksAbout.MatchString(echo[2]) {
			return strings.Join(words, " ")
		}
	}
	for _, talk := range smallTalk {
		if talk.pattern.MatchString(prompt) {
			return pick(talk.replies)
		}
	}
	return pick(vagueReplies)
}

func solveSum(prompt string) (string, bool) {
	sum := sumPattern.FindString(sumSpelling.Replace(strings.ToLower(prompt)))
	sum = strings.TrimSuffix(sum, ".")
	if strings.Count(sum, "(") != strings.Count(sum, ")") {
		sum = strings.Trim(sum, "()")
	}
	tree, err := parser.ParseExpr(sum)
	if err != nil {
		return "", false
	}
	result := arithmetic(tree)
	if math.IsNaN(result) || math.IsInf(result, 0) {
		return "That is undefined.", true
	}
	// Fifteen digits hide the rounding of binary fractions.
	answer := strconv.FormatFloat(result, 'g', 15, 64)
	if wantsBare.MatchString(prompt) {
		return answer, true
	}
	return sum + " = " + answer, true
}

// arithmetic returns NaN for anything but numbers and the four operations.
func arithmetic(node ast.Expr) float64 {
	switch node := node.(type) {
	case *ast.BasicLit:
		n, _ := strconv.ParseFloat(node.Value, 64)
		return n
	case *ast.ParenExpr:
		return arithmetic(node.X)
	case *ast.UnaryExpr:
		return -arithmetic(node.X)
	case *ast.BinaryExpr:
		x, y := arithmetic(node.X), arithmetic(node.Y)
		return map[token.Token]float64{token.ADD: x + y, token.SUB: x - y, token.MUL: x * y, token.QUO: x / y}[node.Op]
	}
	return math.NaN()
}
