package console

import (
	"encoding/hex"
	"net/http"
	"strings"

	"antlion/capture"
	"antlion/internal/view"
)

// How many bytes of a request, reply or file a page shows. Downloads and JSON are whole.
const (
	maxRawText = 64 << 10
	maxRawHex  = 16 << 10
)

var rawParam = param{"raw", "How the page shows raw bytes: text (the default) or hex"}

// rawBytes is the start of some bytes, and how many were left out after it.
type rawBytes struct {
	Text    string
	Hex     bool
	Omitted int
}

// showRaw presents the parts together, in the form that the raw parameter names.
func showRaw(form string, parts ...string) rawBytes {
	data := strings.Join(parts, "")
	if form == "hex" {
		shown := data[:min(len(data), maxRawHex)]
		return rawBytes{hex.Dump([]byte(shown)), true, len(data) - len(shown)}
	}
	shown := data[:min(len(data), maxRawText)]
	return rawBytes{strings.ReplaceAll(shown, "\r\n", "\n"), false, len(data) - len(shown)}
}

// decodedContent returns a request's body if it came compressed or in chunks, and else nothing.
func decodedContent(m view.Message) string {
	if content := string(capture.Content([]byte(m.Head), []byte(m.Body))); content != m.Body {
		return content
	}
	return ""
}

func (r *request) checkRawParam() error {
	if form := r.param("raw"); form != "" && form != "text" && form != "hex" {
		return refuse(http.StatusBadRequest, "raw must be text or hex.")
	}
	return nil
}

// inertDownload names bytes by what they are, never as their sender did, and with an
// ending that no system opens by running it.
func inertDownload(kind, id string, data []byte) attachment {
	return attachment{Name: kind + "-" + id + ".sample", Data: data}
}
