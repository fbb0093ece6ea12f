package fastapi

import (
	"crypto/md5"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	swagger "github.com/swaggo/files/v2"
)

var swaggerTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8",
	".png": "image/png", ".ico": "image/vnd.microsoft.icon",
}

// StaticFile serves a file as Starlette's StaticFiles does.
func StaticFile(contentType string, body []byte) Handler {
	return func(c *Context) *Response {
		// Starlette makes the tag from the file's time and size.
		modified := c.installed
		etag := fmt.Sprintf(`"%x"`, md5.Sum(fmt.Appendf(nil, "%d.0-%d", modified.Unix(), len(body))))
		if strings.Contains(c.Exchange.Header().Get("If-None-Match"), etag) {
			return &Response{Status: http.StatusNotModified, Header: Fields("etag", etag)}
		}
		return &Response{Status: http.StatusOK, Body: body, Header: Fields("content-type", contentType, "accept-ranges", "bytes",
			"content-length", strconv.Itoa(len(body)), "last-modified", HTTPDate(modified), "etag", etag)}
	}
}

// SwaggerAsset serves one of Swagger UI's own files. Any favicon is its 32-pixel one.
func SwaggerAsset(name string) Handler {
	// The script is over a megabyte, so it is read only if somebody asks.
	load := sync.OnceValue(func() Handler {
		file := name
		if strings.HasPrefix(name, "favicon") {
			file = "favicon-32x32.png"
		}
		body, err := fs.ReadFile(swagger.FS, file)
		if err != nil {
			return func(*Context) *Response { return Detail(http.StatusNotFound, "Not Found") }
		}
		return StaticFile(swaggerTypes[path.Ext(name)], body)
	})
	return func(c *Context) *Response { return load()(c) }
}

// installTime is when the application's files were written: in the spring of
// 2026, at a moment that no two installs share.
func installTime(secret []byte) time.Time {
	sum := md5.Sum(append([]byte("installed"), secret...))
	return time.Date(2026, time.March, 23, 0, 0, int(sum[0])<<13|int(sum[1])<<5|int(sum[2])>>3, 0, time.UTC)
}
