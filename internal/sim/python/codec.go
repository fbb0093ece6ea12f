package python

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"antlion/internal/sim/aliases"

	"golang.org/x/text/encoding/charmap"
)

// A codec is a text encoding.
type codec struct {
	name    string // as error messages give it
	decoder string // its name in an Origin, if using it hides anything
	encode  func(t *transcoder, text string)
	decode  func(t *transcoder, data string)
}

// A transcoder is the state of one call to encode or decode.
type transcoder struct {
	strBuffer
	name, errors string
	input        string
}

// codecs are by name, in lower case and without punctuation.
var codecs = aliases.Expand(map[string]codec{
	"utf8 u8 utf cp65001": {"utf-8", "", encodeUTF8, decodeUTF8},
	"utf8sig": {"utf-8", "",
		func(t *transcoder, text string) { t.add("\uFEFF"); encodeUTF8(t, text) },
		func(t *transcoder, data string) { t.input = strings.TrimPrefix(data, "\uFEFF"); decodeUTF8(t, t.input) },
	},
	"utf16": newWideCodec(2, ""), "utf16le": newWideCodec(2, "le"), "utf16be": newWideCodec(2, "be"),
	"utf32": newWideCodec(4, ""), "utf32le": newWideCodec(4, "le"), "utf32be": newWideCodec(4, "be"),
	"utf7 u7": {"utf7", "utf-7", encodeUTF7, decodeUTF7},

	"unicodeescape": {"unicodeescape", "unicode_escape", encodeEscapes, escapeDecoder((*transcoder).readEscape)},
	"rawunicodeescape": {"rawunicodeescape", "raw_unicode_escape",
		encodeRawEscapes, escapeDecoder((*transcoder).readRawEscape)},

	"ascii usascii us 646":                        rangeCodec("ascii", utf8.RuneSelf),
	"latin1 latin l1 iso88591 8859 cp819 charmap": rangeCodec("latin-1", 0x100),

	"cp1250 windows1250": tableCodec(charmap.Windows1250, ""),
	"cp1251 windows1251": tableCodec(charmap.Windows1251, ""),
	"cp1252 windows1252": tableCodec(charmap.Windows1252, ""), "cp437 ibm437 437": tableCodec(charmap.CodePage437, ""),
	"cp850 ibm850": tableCodec(charmap.CodePage850, ""), "cp866 ibm866": tableCodec(charmap.CodePage866, ""),
	"iso88592 latin2": tableCodec(charmap.ISO8859_2, ""), "iso885915 latin9": tableCodec(charmap.ISO8859_15, ""),
	"koi8r": tableCodec(charmap.KOI8R, ""), "macroman": tableCodec(charmap.Macintosh, ""),
	"cp037 ibm037":   tableCodec(charmap.CodePage037, "ebcdic"),
	"cp1140 ibm1140": tableCodec(charmap.CodePage1140, "ebcdic"),
})

func codecKey(encoding string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, encoding)
}

func (in *Interp) findCodec(encoding, verb string) codec {
	in.payRunes(len(encoding))
	key := codecKey(cmp.Or(encoding, "utf8"))
	if c, ok := codecs[key]; ok {
		return c
	}
	switch strings.TrimSuffix(key, "codec") {
	case "hex", "base64", "rot13", "zlib", "zip", "bz2", "uu", "quopri":
		in.Raise(LookupError, "'%s' is not a text encoding; use codecs.%s() to handle arbitrary codecs", encoding, verb)
	}
	for family := range strings.FieldsSeq("cp iso8859 iso2022 windows latin mac koi gb big5 euc shiftjis sjis idna punycode") {
		if strings.HasPrefix(key, family) {
			in.Known(in.Gap("encodings." + key))
		}
	}
	in.Raise(LookupError, "unknown encoding: %s", encoding)
	return codec{}
}

func (in *Interp) codecArguments(c Call, encoding, errors Value) (encodingName, errorsName string) {
	read := func(name string, v Value) string {
		if v == nil {
			return ""
		}
		Expect[*Str](in, v, "%s() argument '%s' must be str, not %s", c.Name, name)
		return in.Text(v)
	}
	return read("encoding", encoding), read("errors", errors)
}

// Encode is str.encode. An empty encoding is UTF-8, and empty errors are strict.
func (in *Interp) Encode(text, encoding, errors string) []byte {
	c := in.findCodec(encoding, "encode")
	t := transcoder{strBuffer{in: in}, c.name, errors, text}
	c.encode(&t, text)
	return t.data
}

// Decode is bytes.decode, with the defaults of Encode. It calls Decoded if the
// encoding is one that hides text.
func (in *Interp) Decode(data []byte, encoding, errors string) string {
	c := in.findCodec(encoding, "decode")
	in.Budget.Scan(len(data))
	t := transcoder{strBuffer{in: in}, c.name, errors, string(data)}
	if c.decode(&t, t.input); c.decoder != "" {
		in.Decoded(c.decoder)
	}
	return t.String()
}

func (t *transcoder) addByte(r rune) {
	t.room(1)
	t.data = append(t.data, byte(r&0xFF))
}

// encodeEach gives each character to put, which reports whether it could encode it.
func (t *transcoder) encodeEach(reason string, put func(rune) bool) {
	t.in.payRunes(len(t.input))
	for at, r := range Runes(t.input) {
		if put(r) {
			continue
		}
		t.in.Budget.Step(nativeSteps)
		substitute := strBuffer{in: t.in}
		switch {
		case t.errors == "ignore":
		case t.errors == "replace":
			substitute.add("?")
		case t.errors == "backslashreplace":
			substitute.addCode(r)
		case t.errors == "xmlcharrefreplace":
			substitute.add("&#" + strconv.Itoa(int(r)) + ";")
		case t.errors == "surrogateescape" && r >= 0xDC80 && r <= 0xDCFF:
			t.addByte(r)
		default:
			t.cannotEncode(at, reason, put)
		}
		for _, char := range substitute.data {
			put(rune(char))
		}
	}
}

func (t *transcoder) cannotEncode(at int, reason string, put func(rune) bool) {
	start := t.in.runeCount(t.input[:at])
	end := start
	for _, r := range Runes(t.input[at:]) {
		if put(r) {
			break
		}
		end++
	}
	char := strBuffer{in: t.in}
	r, _ := firstRune(t.input[at:])
	char.addCode(r)
	what := fmt.Sprintf("encode character '%s' in position %d", char.data, start)
	if end > start+1 {
		what = fmt.Sprintf("encode characters in position %d-%d", start, end-1)
	}
	t.fail(UnicodeEncodeError, t.in.NewStr(t.input), start, end, what, reason)
}

// undecodable handles the bytes of the input from start up to end.
func (t *transcoder) undecodable(start, end int, reason string) {
	t.in.Budget.Step(1)
	switch bad := []byte(t.input[start:end]); {
	case t.errors == "ignore":
	case t.errors == "replace":
		t.addRune(unicode.ReplacementChar)
	case t.errors == "backslashreplace":
		for _, b := range bad {
			t.addCode(rune(b))
		}
	case t.errors == "surrogateescape" && bad[0] >= utf8.RuneSelf:
		for _, b := range bad {
			t.addRune(0xDC00 | rune(b))
		}
	default:
		what := fmt.Sprintf("decode byte 0x%02x in position %d", bad[0], start)
		if len(bad) > 1 {
			what = fmt.Sprintf("decode bytes in position %d-%d", start, end-1)
		}
		t.fail(UnicodeDecodeError, t.in.NewBytes([]byte(t.input)), start, end, what, reason)
	}
}

func (t *transcoder) fail(class *Type, object Value, start, end int, what, reason string) {
	switch t.errors {
	case "", "strict", "surrogateescape", "surrogatepass":
	case "namereplace":
		t.in.Known(t.in.Gap("codecs.namereplace_errors"))
	default:
		t.in.Raise(LookupError, "unknown error handler name '%s'", t.errors)
	}
	e := t.in.NewException(class, t.in.NewStr("'"+t.name+"' codec can't "+what+": "+reason))
	e.Dict = t.in.NewDict("encoding", Const(t.name), "object", object, "start", Int(start), "end", Int(end), "reason", Const(reason))
	t.in.Throw(e)
}

func rangeCodec(name string, limit rune) codec {
	return byteCodec(name, "", fmt.Sprintf("ordinal not in range(%d)", limit),
		func(r rune) (byte, bool) { return byte(r & 0xFF), r < limit },
		func(b byte) (rune, bool) { return rune(b), rune(b) < limit })
}

func tableCodec(table *charmap.Charmap, decoder string) codec {
	return byteCodec("charmap", decoder, "character maps to <undefined>", table.EncodeRune, func(b byte) (rune, bool) {
		r := table.DecodeByte(b)
		return r, r != unicode.ReplacementChar
	})
}

// byteCodec is an encoding with one byte for each character.
func byteCodec(name, decoder, reason string, toByte func(rune) (byte, bool), toRune func(byte) (rune, bool)) codec {
	encode := func(t *transcoder, _ string) {
		t.encodeEach(reason, func(r rune) bool {
			b, ok := toByte(r)
			if ok {
				t.addByte(rune(b))
			}
			return ok
		})
	}
	return codec{name, decoder, encode, func(t *transcoder, data string) {
		t.in.payRunes(len(data))
		for at := range len(data) {
			if r, ok := toRune(data[at]); ok {
				t.addRune(r)
			} else {
				t.undecodable(at, at+1, reason)
			}
		}
	}}
}

func (t *transcoder) allows(r rune) bool { return !utf16.IsSurrogate(r) || t.errors == "surrogatepass" }

// copyIfUTF8 is the fast path, for input that needs no change.
func (t *transcoder) copyIfUTF8() bool {
	t.in.Budget.Scan(len(t.input))
	valid := utf8.ValidString(t.input)
	if valid {
		t.add(t.input)
	}
	return valid
}

func encodeUTF8(t *transcoder, _ string) {
	if t.copyIfUTF8() {
		return
	}
	t.encodeEach("surrogates not allowed", func(r rune) bool {
		if t.allows(r) {
			t.addRune(r)
		}
		return t.allows(r)
	})
}

func decodeUTF8(t *transcoder, data string) {
	if t.copyIfUTF8() {
		return
	}
	t.in.payRunes(len(data))
	for at := 0; at < len(data); {
		r, size := firstRune(data[at:])
		if (r != utf8.RuneError || size > 1) && t.allows(r) {
			t.addRune(r)
		} else {
			var reason string
			size, reason = invalidUTF8(data[at:])
			t.undecodable(at, at+size, reason)
		}
		at += size
	}
}

// invalidUTF8 measures the longest start of data that could have begun a character.
func invalidUTF8(data string) (size int, reason string) {
	if utf8.FullRuneInString(data[:1]) {
		return 1, "invalid start byte"
	}
	for size = 1; size < len(data); size++ {
		if utf8.FullRuneInString(data[:size+1]) {
			return size, "invalid continuation byte"
		}
	}
	return size, "unexpected end of data"
}
