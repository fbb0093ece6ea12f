package litellm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/text/pyjson"
	"antlion/internal/worker"
)

const (
	// modelPace is the wait for a provider's first token, and tokenPace for each one after it.
	modelPace = 450 * time.Millisecond
	tokenPace = 15 * time.Millisecond
	// tokenBytes is the usual length of a token, from which usage is estimated.
	tokenBytes = 4
)

func (p *proxy) callRoutes() []fastapi.Route {
	route := func(path, name, tag string, handle fastapi.Handler) fastapi.Route {
		return fastapi.Route{Methods: "POST", Path: path, Name: name, Tag: tag, Capture: p.captureCall, Auth: p.authenticateCall, Handle: handle}
	}
	return slices.Concat(
		everySpelling(route("/chat/completions", "chat_completion", "chat/completions",
			p.modelCall("/chat/completions", "messages", chatCompletion))),
		everySpelling(route("/completions", "completion", "completions",
			p.modelCall("/completions", "prompt", textCompletion))),
		everySpelling(route("/embeddings", "embeddings", "embeddings",
			p.modelCall("/embeddings", "input", embeddings))),
		[]fastapi.Route{route("/v1/messages", "anthropic_response", "[beta] Anthropic `/v1/messages`", p.modelCall("anthropic_messages", "messages", anthropicMessage))},
	)
}

// everySpelling adds the paths that name the model, as Azure's clients and OpenAI's oldest do.
func everySpelling(route fastapi.Route) []fastapi.Route {
	engine, deployment := route, route
	engine.Path, deployment.Path = "/engines/{model:path}"+route.Path, "/openai/deployments/{model:path}"+route.Path
	return append(alsoUnderV1(route), engine, deployment)
}

// promptOf returns a request's last user message, or its prompt or input, and the field that holds it.
func promptOf(request pyjson.Object) (field, text string) {
	for i, v := range slices.Backward(request.List("messages")) {
		if message, _ := v.(pyjson.Object); message.Text("role") == "user" {
			return fmt.Sprintf("body.messages[%d].content", i), strings.Join(textsIn(message), "\n")
		}
	}
	field = "prompt"
	if request.Get(field) == nil {
		field = "input"
	}
	return "body." + field, strings.Join(textsIn(request.Get(field)), "\n")
}

// textsIn returns the text of a string, a message or a content block, or of a list of those.
func textsIn(v any) []string { return appendTexts(nil, v) }

// appendTexts shares one slice, or deep nesting would copy every text at every level.
func appendTexts(texts []string, v any) []string {
	switch v := v.(type) {
	case string:
		return append(texts, v)
	case pyjson.Object:
		return appendTexts(appendTexts(texts, v.Get("content")), v.Get("text"))
	case []any:
		for _, item := range v {
			texts = appendTexts(texts, item)
		}
	}
	return texts
}

func (p *proxy) captureCall(c *fastapi.Context) error {
	flagAPIBase(c)
	return c.Exchange.Submit(promptOf(c.Fields()))
}

// authenticateCall reads the body as LiteLLM itself does on routes that declare no model, in orjson's words.
func (p *proxy) authenticateCall(c *fastapi.Context) *fastapi.Response {
	_, err := c.DecodedBody()
	syntax, invalid := errors.AsType[*pyjson.SyntaxError](err)
	if !invalid || len(c.Exchange.Body()) == 0 || strings.Contains(c.MediaType(), "form") {
		return p.authenticate(c)
	}
	fault := "unexpected character"
	switch {
	case syntax.Pos >= len(c.Exchange.Body()):
		fault = "unexpected end of data"
	case strings.HasPrefix(syntax.Msg, "Expecting property name"):
		fault += ", expected a string key"
	}
	return proxyError(http.StatusBadRequest, "invalid_request_error", "request_body",
		fmt.Sprintf("Invalid JSON payload: %s: line %d column %d (char %d)", fault, syntax.Line, syntax.Column, syntax.Pos))
}

// An llmCall is one request to a model.
type llmCall struct {
	*fastapi.Context
	proxy        *proxy
	id           string
	model        model
	reply        string
	promptTokens int
	took         time.Duration
}

// modelCall makes the checks that the model routes share. input names the field that the model reads.
func (p *proxy) modelCall(route, input string, answer func(*llmCall) *fastapi.Response) fastapi.Handler {
	return func(c *fastapi.Context) *fastapi.Response {
		call := &llmCall{Context: c, proxy: p, id: uuid.NewString(), took: fastapi.Jitter(modelPace)}
		texts := append(textsIn(c.Fields().Get("system")), textsIn(c.Fields().Get(input))...)
		if refusal := call.admit(route, input); refusal != nil {
			return refusal
		}
		if refusal := call.readPrompt(texts); refusal != nil {
			return refusal
		}
		if p.options.Pace {
			c.Exchange.Delay(call.took)
		}
		return answer(call)
	}
}

func (call *llmCall) admit(route, input string) *fastapi.Response {
	who, name := callerOf(call.Context), cmp.Or(call.Param("model"), call.Fields().Text("model"))
	if name != "" && !who.mayUse(name) {
		return proxyError(http.StatusUnauthorized, "key_model_access_denied", "model",
			"key not allowed to access model. This key can only access models="+listRepr(who.key.List("models"))+". Tried to access "+name)
	}
	at := slices.IndexFunc(call.proxy.models, func(m model) bool { return m.name == name || m.upstream == name })
	if at < 0 {
		return call.fail(http.StatusBadRequest, "{'error': '"+route+": Invalid model name passed in model="+cmp.Or(name, "None")+
			". Call `/v1/models` to view available models for your key.'}")
	}
	call.model = call.proxy.models[at]
	if v := call.Fields().Get(input); v == nil || input == "messages" && len(call.Fields().List(input)) == 0 {
		return call.rejected("Missing required parameter: '" + input + "'.")
	}
	if fault := parameterFault(call.Fields(), input); fault != "" {
		return call.rejected(fault)
	}
	now := call.Exchange.Time()
	if reset, ok := call.proxy.quota.take(call.Exchange.Visitor(), now); !ok {
		resetAt := reset.UTC().Format(time.DateTime) + " UTC"
		return call.fail(http.StatusTooManyRequests, fmt.Sprintf(
			"Rate limit exceeded for api_key: %s. Limit type: requests. Current limit: %d, Remaining: 0. Limit resets at: %s", who.hash, quotaCalls, resetAt),
		).Prepend(fastapi.Fields("retry-after", strconv.Itoa(int(reset.Sub(now).Seconds())+1), "rate_limit_type", "requests", "reset_at", resetAt))
	}
	return nil
}

// readPrompt lets the guardrails block or change the texts. The model reads the last one.
func (call *llmCall) readPrompt(texts []string) *fastapi.Response {
	if refusal := call.proxy.guard(call.Context, texts); refusal != nil {
		return refusal
	}
	last := ""
	for _, last = range texts {
		call.promptTokens += countTokens(last)
	}
	return call.ask(last)
}

// ask has the model think of its reply. Nil says that it has.
func (call *llmCall) ask(prompt string) *fastapi.Response {
	var err error
	call.reply, err = jobs.Reply.Run(worker.ForRequest(call.Exchange),
		jobs.NewPrompt(prompt, call.model.family().persona))
	if err != nil {
		return call.fail(http.StatusRequestTimeout, "litellm.Timeout: APITimeoutError - Request timed out.")
	}
	return nil
}

func (call *llmCall) fail(status int, message string) *fastapi.Response {
	h := fastapi.Fields("x-litellm-call-id", call.id)
	if strings.HasSuffix(call.Path, "/embeddings") {
		h.Add("x-litellm-version", version)
	}
	return proxyError(status, "None", "None", message).Prepend(append(h, fastapi.Fields("x-litellm-response-cost", "0", "x-litellm-key-spend", "0.0")...))
}

// rejected passes on a provider's refusal.
func (call *llmCall) rejected(message string) *fastapi.Response {
	return call.fail(http.StatusBadRequest, "litellm.BadRequestError: "+message+" Received Model Group="+call.model.name+"\nAvailable Model Group Fallbacks=None")
}

// header returns the x-litellm fields of an answer, without those named.
func (call *llmCall) header(cost float64, without ...string) (h capture.Header) {
	spent := pyjson.FloatRepr(cost)
	for _, f := range fastapi.Fields("call-id", call.id, "model-id", call.proxy.deploymentID(call.model), "model-api-base", call.model.family().apiBase,
		"version", version, "response-cost", spent, "response-cost-original", spent, "response-cost-discount-amount", "0.0",
		"response-cost-margin-amount", "0.0", "response-cost-margin-percent", "0.0", "key-spend", spent,
		"response-duration-ms", pyjson.FloatRepr(float64(call.took.Microseconds())/1000), "callback-duration-ms", "0.0",
		"model-group", call.model.name, "attempted-retries", "0", "attempted-fallbacks", "0") {
		if !slices.Contains(without, f.Name) {
			h.Add("x-litellm-"+f.Name, f.Value)
		}
	}
	return h
}

// whole answers at once.
func (call *llmCall) whole(body pyjson.Object, outputTokens int, without ...string) *fastapi.Response {
	f, r := call.model.family(), fastapi.OK(body)
	for _, field := range call.header(float64(call.promptTokens)*f.input+float64(outputTokens)*f.output, without...) {
		r.Decorate(field.Name, field.Value)
	}
	return r
}

// streamed answers with events, at a model's pace. OpenAI's have no type and end with [DONE]; Anthropic's are named by their type.
func (call *llmCall) streamed(events []pyjson.Object) *fastapi.Response {
	return fastapi.EventStream(func(s *fastapi.Stream) {
		for _, event := range events {
			if name := event.Text("type"); name != "" {
				s.SendNamed(name, fastapi.OK(event).Body)
			} else {
				s.Send(fastapi.OK(event).Body)
			}
			if !call.proxy.options.Pace {
				continue
			}
			select {
			case <-s.Done():
				return
			case <-time.After(fastapi.Jitter(tokenPace)):
			}
		}
		if events[0].Text("type") == "" {
			s.Send([]byte("[DONE]"))
		}
	}).Prepend(call.header(0, "response-cost", "model-group", "attempted-retries", "attempted-fallbacks"))
}

func countTokens(text string) int { return (len(text) + tokenBytes - 1) / tokenBytes }
