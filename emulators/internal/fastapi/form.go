package fastapi

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"strings"
)

// maxParts is Starlette's limit on the fields of a form.
const maxParts = 1000

// A Part is one field of a form. Only an uploaded file has a Filename.
type Part struct {
	Name, Filename string
	Data           []byte
}

// Form returns the fields of a URL-encoded or multipart body, and none for any other.
func (c *Context) Form() (parts []Part, err error) {
	switch c.MediaType() {
	case "application/x-www-form-urlencoded":
		for pair := range strings.SplitSeq(strings.ReplaceAll(string(c.Exchange.Body()), "+", " "), "&") {
			if name, value, _ := strings.Cut(pair, "="); pair != "" && len(parts) < maxParts {
				parts = append(parts, Part{Name: Unquote(name), Data: []byte(Unquote(value))})
			}
		}
	case "multipart/form-data":
		_, params, _ := mime.ParseMediaType(c.Exchange.Header().Get("Content-Type"))
		if params["boundary"] == "" {
			return nil, errors.New("Missing boundary in multipart.")
		}
		return readParts(multipart.NewReader(bytes.NewReader(c.Exchange.Body()), params["boundary"]))
	}
	return parts, nil
}

// readParts never echoes the library's error, which would be in Go's words.
func readParts(reader *multipart.Reader) (parts []Part, err error) {
	for len(parts) < maxParts {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a body that was cut short
			return parts, nil
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(part)
		}
		if err != nil {
			return parts, errors.New("Invalid multipart data.")
		}
		// FileName would drop the folders, which are what a traversal attempt consists of.
		_, params, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		parts = append(parts, Part{Name: part.FormName(), Filename: validText(params["filename"]), Data: data})
	}
	return parts, errors.New("Too many fields. Maximum number of fields is 1000.")
}
