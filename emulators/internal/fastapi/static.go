package fastapi

import (
	"crypto/md5"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"regexp"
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
		asked := c.Exchange.Header()
		since, err := http.ParseTime(asked.Get("If-Modified-Since"))
		if strings.Contains(asked.Get("If-None-Match"), etag) || err == nil && !since.Before(modified) {
			return &Response{Status: http.StatusNotModified, Header: Fields("etag", etag)}
		}
		answer := func(status int, part []byte, more ...string) *Response {
			return &Response{Status: status, Body: part, Header: append(Fields("content-type", contentType, "accept-ranges", "bytes",
				"content-length", strconv.Itoa(len(part)), "last-modified", HTTPDate(modified), "etag", etag), Fields(more...)...)}
		}
		start, end, ranged := byteRange(asked.Get("Range"), len(body))
		switch version := asked.Get("If-Range"); {
		case !ranged || version != "" && version != etag && version != HTTPDate(modified):
			return answer(http.StatusOK, body)
		case start < 0 || start >= len(body):
			return Text(http.StatusRequestedRangeNotSatisfiable, "").Prepend(Fields("content-range", fmt.Sprintf("*/%d", len(body))))
		case start >= end:
			return Text(http.StatusBadRequest, "Range header: start must be less than end")
		}
		return answer(http.StatusPartialContent, body[start:end], "content-range", fmt.Sprintf("bytes %d-%d/%d", start, end-1, len(body)))
	}
}

var singleRange = regexp.MustCompile(`^(?i:bytes) *= *(\d*)-(\d*)$`)

// byteRange reads a Range field that names one range. The start may lie outside the file.
func byteRange(field string, size int) (start, end int, ok bool) {
	m := singleRange.FindStringSubmatch(field)
	if m == nil || m[1]+m[2] == "" {
		return 0, 0, false
	}
	// A numeral too long for an int comes back as the largest one.
	first, _ := strconv.Atoi(m[1])
	last, _ := strconv.Atoi(m[2])
	switch {
	case m[1] == "":
		return size - last, size, true
	case m[2] == "" || last >= size:
		return first, size, true
	}
	return first, last + 1, true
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
			return notFound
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
