package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The limits on one request. Past either, the visitor is refused and what
// arrived is kept.
const (
	MaxHead = 64 << 10
	MaxBody = 4 << 20
)

const (
	// maxFraming is what chunk sizes, extensions and trailers may add to MaxBody.
	maxFraming = 1 << 20
	// refusalGrace is how long a request that is already lost may go on
	// arriving. What follows the fault is often the interesting part.
	refusalGrace = 200 * time.Millisecond
)

var (
	errTooLarge = errors.New("too large")
	errBadChunk = errors.New("bad chunk framing")
)

// readRequest reads one request, of which at least a byte is waiting.
func (c *conn) readRequest() *request {
	r := &request{}
	c.startMeter(r)
	defer func() { c.reading = nil }()
	err := c.readHead(r)
	err = cmp.Or(err, c.reserveForHead(r.head))
	valid := r.parseHead()
	switch {
	case errors.Is(err, errTooLarge):
		r.fail(FaultHeadTooLarge, true)
	case r.fault == FaultMalformed:
		// It ended without a blank line, but something that is not HTTP has none.
		r.truncated = err != nil && r.method != ""
	case err != nil:
		r.fail(faultOf(err), true)
	case !valid:
		r.fault = FaultMalformed
	default:
		c.readBody(r)
		return r
	}
	if err == nil {
		c.readLeftovers(r)
	}
	return r
}

func (r *request) fail(fault Fault, truncated bool) { r.fault, r.truncated = fault, truncated }

func faultOf(err error) Fault {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return FaultTimeout
	}
	return FaultIncomplete
}

// readHead reads up to the blank line. It takes whatever has arrived rather
// than whole lines, so that it notices a protocol that has no lines.
func (c *conn) readHead(r *request) error {
	judged := false
	for {
		if _, err := c.in.Peek(1); err != nil {
			return err
		}
		arrived, _ := c.in.Peek(min(c.in.Buffered(), MaxHead-len(r.head)))
		before := len(r.head)
		r.head = append(r.head, arrived...)
		if end := headEnd(r.head, max(0, before-2)); end >= 0 {
			r.head = r.head[:end:end]
			_, err := c.in.Discard(end - before)
			return err
		}
		_, _ = c.in.Discard(len(arrived))
		if len(r.head) == MaxHead {
			return errTooLarge
		}
		if !judged {
			var valid bool
			if judged, valid = judgeFirstLine(r.head, arrived); judged && !valid {
				r.fault = FaultMalformed
				c.setReadTimeout(refusalGrace)
			}
		}
	}
}

// judgeFirstLine decides, if it can yet, whether head starts as HTTP does.
func judgeFirstLine(head, arrived []byte) (judged, valid bool) {
	for _, b := range arrived {
		if b == '\n' {
			line, _, _ := bytes.Cut(head, []byte("\n"))
			return true, new(request).parseRequestLine(string(line))
		}
		if b != '\r' && (b < ' ' || b > '~') {
			return true, false
		}
	}
	return false, false
}

// headEnd returns the offset after the first blank line at or after from, or -1.
func headEnd(b []byte, from int) int {
	for {
		i := bytes.IndexByte(b[from:], '\n')
		if i < 0 {
			return -1
		}
		from += i + 1
		if bytes.HasPrefix(b[from:], []byte("\n")) {
			return from + 1
		}
		if bytes.HasPrefix(b[from:], []byte("\r\n")) {
			return from + 2
		}
	}
}

func (c *conn) readBody(r *request) {
	if !r.chunked && r.length == 0 {
		return
	}
	if r.length > MaxBody {
		r.fail(FaultBodyTooLarge, true)
		c.readLeftovers(r)
		return
	}
	if r.expectsContinue() {
		_ = c.send([]byte("HTTP/1.1 100 Continue\r\n\r\n")) // the read that follows fails too
	}
	var err error
	if r.chunked {
		r.body, r.content, err = readChunks(c.in)
	} else {
		r.body, err = appendN(nil, c.in, r.length)
		r.content = r.body
	}
	switch {
	case errors.Is(err, errTooLarge):
		r.fail(FaultBodyTooLarge, true)
	case errors.Is(err, errBadChunk):
		r.fault = FaultMalformed
		c.readLeftovers(r)
	case err != nil:
		r.fail(faultOf(err), true)
	}
}

// readLeftovers keeps what soon follows a request that will be refused.
func (c *conn) readLeftovers(r *request) {
	c.setReadTimeout(refusalGrace)
	before := len(r.body)
	var err error
	if r.body, err = appendN(r.body, c.in, int64(max(0, MaxBody-before))); err == nil {
		r.truncated = true
	}
	if r.chunked {
		r.content = dechunk(r.body)
	} else {
		r.content = r.body
	}
}

// appendN appends n bytes, or as many as arrive. It allocates as they do, since
// a claimed length costs the visitor nothing.
func appendN(to []byte, from *bufio.Reader, n int64) ([]byte, error) {
	for n > 0 {
		if _, err := from.Peek(1); err != nil {
			return to, err
		}
		arrived, _ := from.Peek(int(min(n, int64(from.Buffered()))))
		if cap(to)-len(to) < len(arrived) {
			to = slices.Grow(to, int(min(n, int64(len(to)+len(arrived))))) // doubling leaves less garbage than append
		}
		to = append(to, arrived...)
		_, _ = from.Discard(len(arrived))
		n -= int64(len(arrived))
	}
	return to, nil
}

// readChunks reads a chunked body. httputil's reader would drop the framing,
// and the framing is evidence.
func readChunks(in *bufio.Reader) (wire, content []byte, err error) {
	readLine := func() (string, error) {
		start := len(wire)
		for {
			part, err := in.ReadSlice('\n')
			wire = append(wire, part...)
			if len(wire)-len(content) > maxFraming {
				return "", errTooLarge
			}
			if !errors.Is(err, bufio.ErrBufferFull) {
				return trimLineEnd(string(wire[start:])), err
			}
		}
	}
	for {
		line, err := readLine()
		if err != nil {
			return wire, content, err
		}
		digits, _, _ := strings.Cut(line, ";")
		size, err := strconv.ParseUint(strings.TrimRight(digits, " \t"), 16, 63)
		if err != nil {
			return wire, content, errBadChunk
		}
		if size == 0 {
			break
		}
		start, room := len(wire), int64(MaxBody-len(content))
		wire, err = appendN(wire, in, min(int64(size), room))
		content = append(content, wire[start:]...)
		if err == nil && int64(size) > room {
			err = errTooLarge
		}
		if err == nil {
			if line, err = readLine(); err == nil && line != "" {
				err = errBadChunk
			}
		}
		if err != nil {
			return wire, content, err
		}
	}
	for {
		if trailer, err := readLine(); err != nil || trailer == "" {
			return wire, content, err
		}
	}
}

// dechunk returns the content of a stored chunked body. Whatever follows broken
// framing is kept as it is.
func dechunk(body []byte) []byte {
	wire, content, err := readChunks(bufio.NewReader(bytes.NewReader(body)))
	if err == nil || errors.Is(err, io.EOF) {
		return content
	}
	lastLine := bytes.LastIndexByte(bytes.TrimSuffix(wire, []byte("\n")), '\n') + 1
	return append(content, body[lastLine:]...)
}
