package smolagents

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"path/filepath"
	"strings"
	"unicode"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/emulators/internal/mint"
	"antlion/emulators/smolagents/internal/jobs"
)

const (
	uploadFolder = "/tmp/gradio"
	maxNameBytes = 200
	// Limits on the files kept from one request. The request itself is captured all the same.
	maxUploads     = 16
	maxUploadBytes = 4 << 20
)

// upload keeps files as evidence, whatever their field, and accepts those in the field "files".
func (g *gradio) upload(c *fastapi.Context) *fastapi.Response {
	if c.MediaType() != "multipart/form-data" {
		return fastapi.Detail(http.StatusBadRequest, "Invalid content type.")
	}
	parts, err := c.Form()
	g.keep(c.Exchange, parts)
	if err != nil {
		return fastapi.Text(http.StatusBadRequest, err.Error())
	}
	paths := []any{}
	for _, part := range parts {
		switch name := cleanName(part.Filename); {
		case part.Name != "files":
		case part.Filename == "":
			return traceback(c, "TypeError: File is not an instance of GradioUploadFile", gradioFrames)
		case !isName(name):
			return fastapi.Detail(http.StatusBadRequest, "Invalid file name: "+name)
		default:
			paths = append(paths, g.folderFor(part.Data)+"/"+name)
		}
	}
	return fastapi.OK(paths)
}

// keep records files on the event, and puts them where the visitor's code will look for them.
func (g *gradio) keep(x *capture.Exchange, parts []fastapi.Part) {
	var kept, accepted []capture.File
	room := maxUploadBytes
	for _, part := range parts {
		if part.Filename == "" || len(kept) == maxUploads || len(part.Data) > room {
			continue
		}
		room -= len(part.Data)
		name := cleanName(part.Filename)
		file := capture.File{Path: g.folderFor(part.Data) + "/" + name, Hash: capture.HashOf(string(part.Data)), Data: part.Data}
		if kept = append(kept, file); part.Name == "files" && isName(name) {
			accepted = append(accepted, file)
		}
	}
	x.Leave(capture.Trace{Files: kept})
	if len(accepted) > 0 {
		_, _ = jobs.SaveUploads.Run(g.env.Sandbox, x, accepted) // what does not fit, or fails, is left out
	}
}

// folderFor is named by a salted hash of the content.
func (g *gradio) folderFor(content []byte) string {
	// The key is the uploads' own, or a visitor could have any text signed with the install's secret.
	salt := sha256.Sum256(append([]byte("gradio uploads "), g.env.Secret...))
	return uploadFolder + "/" + hex.EncodeToString(mint.MAC(salt[:], content))
}

// cleanName drops the folders and odd characters, and shortens the stem of a long name.
func cleanName(name string) string {
	name = strings.TrimRight(name, "/")
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || strings.ContainsRune("._-, ", r) {
			return r
		}
		return -1
	}, name[strings.LastIndex(name, "/")+1:])
	if len(name) <= maxNameBytes {
		return name
	}
	extension := filepath.Ext(name)
	if len(extension) >= maxNameBytes {
		extension = ""
	}
	return strings.ToValidUTF8(name[:maxNameBytes-len(extension)], "") + extension
}

func isName(name string) bool { return name != "" && name != "." && name != ".." }

// uploadProgress has only the end to report, since a request is whole before it is served.
func uploadProgress(*fastapi.Context) *fastapi.Response {
	return fastapi.EventStream(func(stream *fastapi.Stream) { stream.Send([]byte(`{"msg": "done"}`)) })
}
