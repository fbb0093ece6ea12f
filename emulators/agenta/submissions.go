package agenta

import (
	"strings"

	"antlion/capture"
	"antlion/emulators/agenta/internal/jobs"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
	"antlion/internal/worker"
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
)

func captureRun(c *fastapi.Context) error {
	key, settings := c.Param("evaluator_key"), c.Fields().Object("settings")
	if key == codeEvaluator {
		c.Exchange.SetEndpoint(capture.EndpointEvaluator)
	}
	if key == "auto_webhook_test" && settings.Text("webhook_url") != "" {
		c.Exchange.Flag(webhookRequest)
	}
	c.Exchange.Inputs("body.inputs")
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
	}
	if len(templates) > 0 {
		if probed, _ := jobs.ProbeJinja.Run(worker.ForRequest(c.Exchange), templates); probed {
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
