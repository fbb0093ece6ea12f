package python_test

import (
	"testing"

	"antlion/internal/sim/python"
	"antlion/internal/testkit/slow"
)

func TestTextBombsRunOutOfBudget(t *testing.T) {
	slow.Test(t)
	for _, source := range []string{
		`'a' * 10**12`, `bytes(10**12)`, `'a'.center(2**63 - 1)`, `'1'.zfill(10**12)`, `'\t'.expandtabs(10**12)`,
		`'%999999999999d' % 1`, `'%.999999999999f' % 1`, `format(1, '09223372036854775807,')`, `format(1.5, '.999999999g')`,
		`s = 'a' * 10**5; s.replace('a', s)`, `s = 'a' * 10**5; s.join(s)`, `s = 'a' * 10**5; s.translate({97: s})`,
		`s = '{0}' * 10**5; s.format(s)`, `(',' * 10**7).split(',')`, `b = bytearray(b'a')` + "\nwhile True: b += b",
		"s = '\\\\'\nwhile True: s = repr(s)", "s = 'é' * 10**6\nwhile True: s.upper()",
	} {
		if _, in := run(t, source); in.Exceeded == "" {
			t.Errorf("%s: no limit was reached", source)
		}
	}
}

func TestIndexingALongStringIsLinear(t *testing.T) {
	const source = "for s in 'a' * 20000, 'é' * 20000:\n  for i in range(len(s)): s[i]\ns = ''\nwhile len(s) < 20000: s += 'a'\nprint(i)"
	if got, in := run(t, source); got != "19999" || in.Exceeded != "" {
		t.Errorf("printed %q, limit %q", got, in.Exceeded)
	}
}

func TestTextRemembersItsDecoders(t *testing.T) {
	for expression, want := range map[string]string{
		`''.join(map(chr, [105, 100]))`:        "character codes",
		`bytes([105, 100]).decode()`:           "character codes",
		`bytes.fromhex('6469').decode()[::-1]`: "hex,reversed",
		`b'+AGkAZA-'.decode('utf-7')`:          "utf-7",
		`b'i\0d\0'.decode('utf-16-le')`:        "utf-16",
		`rb'\x69d'.decode('unicode_escape')`:   "unicode_escape",
		`'%s' % 'xd'.translate({120: 'i'})`:    "translate",
		`'{}d'.format('i')`:                    "",
	} {
		_, in := run(t, "result = "+expression)
		got, ok := in.Main.Dict.Name("result").(*python.Str)
		if !ok || got.Text != "id" || !got.Origin.Built || got.Origin.Decoders != want {
			t.Errorf("%s = %+v, want \"id\" built by %q", expression, got, want)
		}
	}
}

func TestFormattingKeepsWhatIsKnownBesideAnOpaqueValue(t *testing.T) {
	for _, expression := range []string{`'echo %d' % x`, `'echo {:>3}'.format(x)`, `' '.join(['echo', x])`, `'echo ' + str(x)`} {
		_, in := run(t, "x = memoryview(b'').strides\nresult = "+expression)
		got, ok := in.Main.Dict.Name("result").(*python.Str)
		if !ok || got.Text != "echo ‹memoryview.strides›" || !got.Origin.Unknown {
			t.Errorf("%s = %+v", expression, got)
		}
	}
}
