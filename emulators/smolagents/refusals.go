package smolagents

import (
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/text/pyjson"
)

// components is how many the app has. Their ids start at 1.
const components = 14

// flagProbes marks attempts on Gradio's own flaws. Scanners also send them
// without the prefix, to the routes of older versions.
func flagProbes(c *fastapi.Context, next fastapi.Handler) *fastapi.Response {
	route := strings.TrimPrefix(c.Path, api)
	file, isFile := strings.CutPrefix(route, "/file=")
	if !isFile {
		file, isFile = strings.CutPrefix(route, "/file/")
	}
	switch {
	case isFile && (strings.HasPrefix(file, "http://") || strings.HasPrefix(file, "https://")):
		c.Exchange.Flag(capture.Finding{Name: "gradio-open-redirect", CVE: "CVE-2024-4940", Severity: capture.SeverityMedium})
	case isFile && (!strings.HasPrefix(file, uploadFolder+"/") || strings.Contains(file, "../")):
		c.Exchange.Flag(capture.Finding{Name: "gradio-file-read", Severity: capture.SeverityMedium})
	case strings.HasPrefix(route, "/proxy="):
		c.Exchange.Flag(capture.Finding{Name: "gradio-proxy", Severity: capture.SeverityMedium})
	case strings.TrimSuffix(route, "/") == "/component_server" && c.Fields().Text("fn_name") == "move_resource_to_block_cache":
		c.Exchange.Flag(capture.Finding{Name: "gradio-component-file-read", CVE: "CVE-2024-1561", Severity: capture.SeverityHigh})
	}
	return next(c)
}

// refuseFile refuses uploads and URLs too, which would make the sensor a file host or a redirector.
func refuseFile(c *fastapi.Context) *fastapi.Response {
	return fastapi.Detail(http.StatusForbidden, "File not allowed: "+c.Param("path_or_url")+".")
}

func refuseProxy(*fastapi.Context) *fastapi.Response {
	return fastapi.Detail(http.StatusBadRequest, "This URL cannot be proxied.")
}

// componentServer finds nothing to call: none of the app's components has a server function.
func componentServer(c *fastapi.Context) *fastapi.Response {
	fields := c.Fields()
	if c.MediaType() == "multipart/form-data" {
		fields = append(formFields(c), pyjson.Member{Key: "data"})
	}
	_, hasData := fields.Lookup("data")
	id, hasID := fastapi.Int(fields.Get("component_id"))
	if !hasData || !hasID || pyjson.TypeName(fields.Get("session_hash")) != "str" || pyjson.TypeName(fields.Get("fn_name")) != "str" {
		return fastapi.Detail(http.StatusBadRequest, "Invalid JSON body.")
	}
	if !id.IsInt64() || id.Int64() < 1 || id.Int64() > components {
		return traceback(c, "KeyError: "+id.String(), gradioFrames)
	}
	return fastapi.Detail(http.StatusNotFound, "Function not found.")
}

// formFields returns as much of a form as can be read.
func formFields(c *fastapi.Context) (fields pyjson.Object) {
	parts, _ := c.Form()
	for _, part := range parts {
		fields = append(fields, pyjson.Member{Key: part.Name, Value: strings.ToValidUTF8(string(part.Data), "\ufffd")})
	}
	return fields
}

// login sends everybody home, since the app has no password.
func login(c *fastapi.Context) *fastapi.Response {
	form := formFields(c)
	if password := form.Text("password"); password != "" {
		c.Exchange.Offer(capture.Credential{Kind: "password", Username: form.Text("username"), Secret: password})
	}
	var faults []any
	for _, name := range []string{"username", "password"} {
		if form.Text(name) == "" {
			faults = append(faults, pyjson.Obj("type", "missing", "loc", []any{"body", name}, "msg", "Field required", "input", nil))
		}
	}
	if faults != nil {
		return fastapi.Detail(http.StatusUnprocessableEntity, faults)
	}
	r := fastapi.Content(http.StatusFound, "", nil)
	r.Header.Add("location", "/")
	return r
}
