package litellm

import (
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/text/lazyregexp"
	"antlion/internal/text/pyjson"
)

var mcpRequest = &fastapi.Model{Name: "NewMCPServerRequest", Fields: []fastapi.Field{
	{Name: "server_name", Type: fastapi.String, Nullable: true},
	{Name: "transport", Type: fastapi.String, Enum: []string{"sse", "http", "stdio"}, Default: "sse"},
	{Name: "url", Type: fastapi.String, Nullable: true},
	{Name: "command", Type: fastapi.String, Nullable: true},
	{Name: "args", Type: fastapi.List, Items: &fastapi.Field{Type: fastapi.String}},
	{Name: "env", Type: fastapi.Dict},
}}

var (
	plainWord    = lazyregexp.New(`^[\w@%+=:,./-]+$`)
	variableName = lazyregexp.New(`^[A-Za-z_]\w*$`)
)

// maxCommand is about where a command is cut, since quoting can make it four times the size of its request.
// Linux refuses an argument of an eighth of this.
const maxCommand = 1 << 20

// mcpCommand spells the process that a request asks for as a shell command, or returns "".
func mcpCommand(request pyjson.Object) string {
	command := strings.TrimSpace(request.Text("command"))
	if command == "" {
		return ""
	}
	var line strings.Builder
	for _, variable := range request.Object("env") {
		if value, ok := variable.Value.(string); ok && line.Len()+len(value) < maxCommand/2 &&
			variableName.MatchString(variable.Key) {
			line.WriteString(variable.Key + "=" + shellQuote(value) + " ")
		}
	}
	// The command stays unquoted, since visitors also put a whole line there.
	line.WriteString(command)
	for _, arg := range request.List("args") {
		if text, ok := arg.(string); ok && line.Len() < maxCommand {
			line.WriteString(" " + shellQuote(text[:min(len(text), maxCommand/2)]))
		}
	}
	return line.String()
}

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// captureMCPCommand submits the command as a script: an analysis sees only the
// text, and could not tell "id" from a word.
func captureMCPCommand(c *fastapi.Context) error {
	command := mcpCommand(c.Fields())
	if command == "" {
		return nil
	}
	flagRoute(c, mcpCommandFlaw)
	return c.Exchange.Submit("body.command", "#!/bin/sh\n"+command)
}

// testMCPServer starts the process, which never speaks the protocol. No server at a URL is reached either.
func (p *proxy) testMCPServer(c *fastapi.Context) *fastapi.Response {
	if command := mcpCommand(c.Fields()); command != "" && c.Fields().Text("transport") == "stdio" {
		_, _ = jobs.StartProcess.Run(p.sandbox, c.Exchange, command) // however it ends, the answer is the same
	}
	return fastapi.OK(pyjson.Obj("status", "error", "error", true,
		"message", "Failed to connect to MCP server. Check proxy logs for details."))
}
