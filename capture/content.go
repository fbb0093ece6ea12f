package capture

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"slices"
	"strings"
)

const (
	// maxDecoded caps what a compressed body may grow to.
	maxDecoded = MaxBody
	// maxCodings caps how many times it may have been compressed.
	maxCodings = 3
)

// Content returns an event's body without chunk framing and, as far as the
// cap allows, decompressed.
func Content(head, body []byte) []byte {
	r := request{head: head, content: body}
	if r.parseHead(); r.chunked {
		r.content = dechunk(body)
	}
	return r.decodedContent()
}

func (r *request) decodedContent() []byte {
	codings := r.header.list("Content-Encoding")
	if len(codings) == 0 && bytes.HasPrefix(r.content, []byte("\x1f\x8b")) {
		codings = []string{"gzip"}
	}
	content := r.content
	for _, coding := range slices.Backward(codings[max(0, len(codings)-maxCodings):]) {
		content = decompress(strings.ToLower(coding), content)
	}
	return content
}

// decompress returns as much as it can decode, or data itself if that is nothing.
func decompress(coding string, data []byte) []byte {
	var r io.Reader
	var err error
	switch coding {
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(bytes.NewReader(data))
	case "deflate":
		// The standard means zlib, but many clients leave out its wrapper.
		if r, err = zlib.NewReader(bytes.NewReader(data)); err != nil {
			r, err = flate.NewReader(bytes.NewReader(data)), nil
		}
	default:
		return data
	}
	if err != nil {
		return data
	}
	if decoded, _ := io.ReadAll(io.LimitReader(r, maxDecoded)); len(decoded) > 0 {
		return decoded
	}
	return data
}
