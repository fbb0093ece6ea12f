package command

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// filter handles the programs whose output is computed.
func (r *reader) filter(c call) (text, bool) {
	switch c.name {
	case "echo":
		return echo(c), true
	case "printf":
		return printf(c), true
	case "cat":
		return r.input(usage{}.parse(c.args).operands, c.stdin), true
	case "tee":
		o := usage{}.parse(c.args)
		for _, name := range o.operands {
			r.writeFile(name, c.stdin, o.has("a", "append"))
		}
		return c.stdin, true
	case "base64", "base32", "xxd", "gzip", "gunzip", "zcat", "bzip2", "bunzip2", "bzcat", "rev":
		o := usage{short: "wl"}.parse(c.args)
		decodes := o.has("d", "D", "r", "decode", "decompress") || containsAny(c.name, "un", "cat", "rev")
		return r.decode(c.name, r.input(o.operands, c.stdin), decodes), true
	case "openssl":
		if slices.ContainsFunc(c.args, func(arg string) bool { return arg == "base64" || arg == "-base64" || arg == "-a" }) {
			return r.decode("base64", c.stdin, slices.Contains(c.args, "-d")), true
		}
	case "tr":
		return r.translate(c), true
	}
	return text{}, false
}

func (r *reader) input(files []string, stdin text) text {
	if len(files) == 0 {
		return stdin
	}
	var all builder
	for _, name := range files {
		if name == "-" {
			r.write(&all, stdin)
		} else {
			r.write(&all, r.readFile(name))
		}
	}
	return all.text()
}

// decode keeps what was decoded before an error, as the real programs print it.
func (r *reader) decode(program string, in text, decodes bool) text {
	if !decodes || !isKnown(in.s) || !r.spend(&r.bytes, len(in.s)) {
		return r.derived(in.s)
	}
	var out []byte
	step := program
	switch program {
	case "base64":
		out, _ = base64.RawStdEncoding.DecodeString(without(in.s, " \t\r\n="))
	case "base32":
		out, _ = base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(without(in.s, " \t\r\n="))
	case "xxd":
		out, _ = hex.DecodeString(without(strings.ReplaceAll(in.s, "0x", ""), " \t\r\n\\x"))
		step = "hex"
	case "rev":
		out, step = reverseLines(in.s), "reverse"
	case "bzip2", "bunzip2", "bzcat":
		// Its tables take megabytes however little it prints.
		if step = "bzip2"; r.spend(&r.bytes, maxDecoded) {
			out = r.inflate(bzip2.NewReader(strings.NewReader(in.s)))
		}
	default:
		step = "gzip"
		if stream, err := gzip.NewReader(strings.NewReader(in.s)); err == nil {
			out = r.inflate(stream)
		}
	}
	return in.decoded(string(out), step)
}

func (r *reader) inflate(stream io.Reader) []byte {
	const window = 32 << 10
	if !r.spend(&r.bytes, window) {
		return nil
	}
	limit := min(maxDecoded, r.bytes)
	out, _ := io.ReadAll(io.LimitReader(stream, int64(limit)))
	r.bytes -= len(out)
	r.Partial = r.Partial || len(out) == limit
	return out
}

func without(s, unwanted string) string {
	return string(slices.DeleteFunc([]byte(s), func(c byte) bool { return strings.IndexByte(unwanted, c) >= 0 }))
}

func reverseLines(s string) []byte {
	lines := bytes.Split([]byte(s), []byte("\n"))
	for _, line := range lines {
		slices.Reverse(line)
	}
	return bytes.Join(lines, []byte("\n"))
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func (r *reader) translate(c call) text {
	o := usage{}.parse(c.args)
	from, to := characters(first(o.operands)), characters(first(rest(o.operands)))
	if !isKnown(c.stdin.s) || o.has("c", "C") || !r.spend(&r.bytes, len(c.stdin.s)+len(from)+len(to)) {
		return r.derived(c.stdin.s)
	}
	if o.has("d") {
		return text{without(c.stdin.s, from), c.stdin.steps}
	}
	out := []byte(c.stdin.s)
	for i, b := range out {
		if at := strings.IndexByte(from, b); at >= 0 && to != "" {
			out[i] = to[min(at, len(to)-1)]
		}
	}
	if a := strings.IndexByte(from, 'a'); 0 <= a && a < len(to) && to[a] == 'n' {
		return c.stdin.decoded(string(out), "rot13")
	}
	return c.stdin.decoded(string(out), "tr")
}

// characters spells out one of tr's sets.
func characters(spec string) string {
	const longestSet = 256
	spec = strings.ReplaceAll(strings.ReplaceAll(spec, "[:upper:]", "A-Z"), "[:lower:]", "a-z")
	spec = decodeEscapes(text{s: spec}).s
	var all []byte
	for i := 0; i < len(spec) && len(all) < longestSet; i++ {
		all = append(all, spec[i])
		if i+2 < len(spec) && spec[i+1] == '-' {
			for b := spec[i]; b < spec[i+2]; b++ {
				all = append(all, b+1)
			}
			i += 2
		}
	}
	return string(all)
}

// echo reads escapes without -e too, as dash does, which is the usual /bin/sh.
func echo(c call) text {
	args, end := c.args, "\n"
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		args = args[1:]
	}
	return decodeEscapes(c.text(strings.Join(args, " ") + end))
}

func printf(c call) text {
	if first(c.args) == "--" {
		c.args = c.args[1:]
	}
	format, args := decodeEscapes(c.text(first(c.args))), rest(c.args)
	var out strings.Builder
	for work := 0; work < maxDecoded; work += len(format.s) + 1 {
		before := len(args)
		for s := format.s; s != ""; {
			literal, directive, _ := strings.Cut(s, "%")
			out.WriteString(literal)
			if s = strings.TrimLeft(directive, "-+ #.0123456789"); s == "" {
				break
			}
			switch {
			case s[0] == '%' || strings.HasSuffix(literal, markerOpen):
				out.WriteString("%" + strings.TrimSuffix(directive[:len(directive)-len(s)+1], "%"))
			case s[0] == 'b':
				value := decodeEscapes(c.text(first(args)))
				out.WriteString(value.s)
				format.steps, args = longer(format.steps, value.steps), rest(args)
			default:
				out.WriteString(first(args))
				args = rest(args)
			}
			s = s[1:]
		}
		if len(args) == 0 || len(args) == before {
			break
		}
	}
	return text{out.String(), format.steps}
}

// decodeEscapes reads backslash escapes. Only character codes count as a decoding.
func decodeEscapes(in text) text {
	var out []byte
	coded := false
	for s := in.s; s != ""; {
		plain, escape, found := strings.Cut(s, `\`)
		out, s = append(out, plain...), escape
		if !found {
			break
		}
		if code, size := characterCode(s); size > 0 {
			out, s, coded = append(out, code...), s[size:], true
		} else if at := strings.IndexAny(`nrtabfv\'`, s[:min(1, len(s))]); at >= 0 {
			out, s = append(out, "\n\r\t\a\b\f\v\\'"[at]), s[1:]
		} else {
			out = append(out, '\\')
		}
	}
	if coded {
		return in.decoded(string(out), "escapes")
	}
	return text{string(out), in.steps}
}

// characterCode reads the x41, u0041, 101 or 0101 after a backslash.
func characterCode(s string) (code string, size int) {
	start, end, base, digits := 0, 3, 8, "01234567"
	switch {
	case hasAnyPrefix(s, "x", "u"):
		start, base, digits = 1, 16, "0123456789abcdefABCDEF"
		if s[0] == 'u' {
			end = 5
		}
	case strings.HasPrefix(s, "0"):
		end = 4
	}
	s = s[:min(end, len(s))]
	size = len(s) - len(strings.TrimLeft(s[start:], digits))
	n, err := strconv.ParseUint(s[start:size], base, 16)
	if err != nil {
		return "", 0
	}
	if s[0] == 'u' {
		return string(rune(n)), size
	}
	return string([]byte{byte(n & 0xff)}), size
}
