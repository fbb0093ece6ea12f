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
	content, _ := r.decode(maxDecoded)
	return content
}

// decodedSize decodes only a medium request. Any other counts as the largest.
func (r *request) decodedSize() int64 {
	if len(r.content) <= maxMediumRequest {
		if _, largest := r.decode(maxMediumRequest); largest < maxMediumRequest {
			return int64(largest)
		}
	}
	return maxDecoded
}

// decode cuts the output of each coding at limit, and says how large the largest was.
func (r *request) decode(limit int64) (content []byte, largest int) {
	codings := r.header.list("Content-Encoding")
	if len(codings) == 0 && bytes.HasPrefix(r.content, []byte("\x1f\x8b")) {
		codings = []string{"gzip"}
	}
	content = r.content
	for _, coding := range slices.Backward(codings[max(0, len(codings)-maxCodings):]) {
		content = decompress(strings.ToLower(coding), content, limit)
		largest = max(largest, len(content))
	}
	return content, largest
}

// decompress returns as much as it can decode, or data itself if that is nothing.
func decompress(coding string, data []byte, limit int64) []byte {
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
	if decoded, _ := io.ReadAll(io.LimitReader(r, limit)); len(decoded) > 0 {
		return decoded
	}
	return data
}
