package agenta

import (
	"regexp"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/pyjson"
)

const (
	// endpointTemplate has no CVEs by technique: those are the code sandbox's.
	endpointTemplate capture.Endpoint = "agenta-template"
	// maxTemplates are submitted one by one, and any more as a single text.
	maxTemplates = 6
)

var (
	templateInjection = capture.Finding{Name: "template-injection", CVE: "CVE-2026-27961", Severity: capture.SeverityHigh}
	webhookRequest    = capture.Finding{Name: "webhook-ssrf", Severity: capture.SeverityLow}

	// jinjaProbe is what a prompt has no use for: Python's internals, Jinja's
	// own objects, other files, and the arithmetic that tests for rendering.
	jinjaProbe = regexp.MustCompile(`__|\\(?:x5[fF]|u005[fF]|137)|\|\s*attr\b|\.(?:mro|popen|system|gi_frame)\b|` +
		`(?:^\{[{%]-?|[(=]|\b(?:in|if|print))\s*(?:lipsum|cycler|joiner|namespace\s*[.\[|]|self\b|config\s*(?:-?\}\}|[|\[]|\.items)|request\.application)|` +
		`^\{%-?\s*(?:import|include|from|extends)\b|\d['"]?\s*(?:\*\*?|[+/])\s*['"]?\d|^\{\{\s*\d+\s*-\s*\d`)
)

func captureRun(c *fastapi.Context) error {
	key, settings := c.Param("evaluator_key"), c.Fields().Object("settings")
	if key == codeEvaluator {
		c.Exchange.SetEndpoint(capture.EndpointEvaluator)
	}
	if key == "auto_webhook_test" && settings.Text("webhook_url") != "" {
		c.Exchange.Flag(webhookRequest)
	}
	return captureSettings(c, "settings", key == codeEvaluator)
}

func captureConfig(c *fastapi.Context) error {
	return captureSettings(c, "settings_values", true)
}

// captureSettings submits the code and templates in a field of the body.
// forSandbox says that any code there is meant for the code evaluator.
func captureSettings(c *fastapi.Context, field string, forSandbox bool) error {
	settings := c.Fields().Object(field)
	code := settings.Text("code")
	name, templates := promptTemplates(settings)
	switch {
	case forSandbox && code != "":
		c.Exchange.SetEndpoint(capture.EndpointEvaluator)
	case len(templates) > 0:
		c.Exchange.SetEndpoint(endpointTemplate)
	}
	if err := c.Exchange.Submit("body."+field+".code", code); err != nil {
		return err
	}
	for _, template := range templates {
		if err := c.Exchange.Submit("body."+field+"."+name, template); err != nil {
			return err
		}
		if probesJinja(template) {
			c.Exchange.Flag(templateInjection)
		}
	}
	return nil
}

// promptTemplates reads a prompt that is one text or a list of messages.
func promptTemplates(settings pyjson.Object) (field string, templates []string) {
	if text := settings.Text("prompt_template"); text != "" {
		return "prompt_template", []string{text}
	}
	for _, item := range settings.List("prompt_template") {
		if message, _ := item.(pyjson.Object); message.Text("content") != "" {
			templates = append(templates, message.Text("content"))
		}
	}
	if len(templates) > maxTemplates {
		templates = append(templates[:maxTemplates], strings.Join(templates[maxTemplates:], "\n"))
	}
	return "prompt_template.content", templates
}

func probesJinja(template string) bool {
	for at := tagStart(template); at >= 0; at = tagStart(template) {
		end := at + tagLength(template[at:])
		if jinjaProbe.MatchString(template[at:end]) {
			return true
		}
		template = template[end:]
	}
	return false
}

func tagStart(text string) int {
	for i := 0; i+1 < len(text); i++ {
		if text[i] == '{' && (text[i+1] == '{' || text[i+1] == '%') {
			return i
		}
	}
	return -1
}

// tagLength measures the tag that text starts with. A closing mark within a string does not end it.
func tagLength(text string) int {
	var quote byte
	for i := 2; i+1 < len(text); i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case quote == 0 && (b == '"' || b == '\''):
			quote = b
		case b == quote:
			quote = 0
		case quote == 0 && (b == '}' || b == '%') && text[i+1] == '}':
			return i + 2
		}
	}
	return len(text)
}
