package audit

import (
	"errors"
	"testing"
)

func TestCodingLine(t *testing.T) {
	for _, c := range []struct{ head, saved, want string }{
		{"# -*- coding: latin-1 -*-\n", "caf\xe9\x80", "café\u0080"},
		{"#!/usr/bin/python\n# vim: set fileencoding=cp1252 :\n", "\x80\r\n", "€\n"},
		{"\n#coding=Shift_JIS\n", "'\x95\x5c'", "'表'"},
		{"# coding: iso8859_15\n", "\xa4", "€"},
		{"# coding: cp932\n", "\x95\x5c", "表"},
		{"# coding: euc_jp\n", "\xc9\xbd", "表"},
		{"# coding: utf-8-sig\n", "é", "é"},
		{"# coding: utf_7\n", "# +AAo-print(1+-1)+AAo x", "# \nprint(1+1)\n x"},
		{"# coding: unicode_escape\n", `# \nprint(\x31\u0031\61\'\\n\q)`, "# \nprint(111'\\n\\q)"},
		{"x = 1\n# coding: latin-1\n", "é", "é"},
		{"#\n#\n# coding: latin-1\n", "é", "é"},
		{"# coding: utf-8\n# coding: latin-1\n", "é", "é"},
	} {
		if got, err := decodeSource([]byte(c.head + c.saved)); got != c.head+c.want || err != nil {
			t.Errorf("%q: got %q, %v", c.head+c.saved, got, err)
		}
	}
}

func TestCodingThatCouldHideCodeIsRefused(t *testing.T) {
	for _, text := range []string{"# coding: punycode\n", "# coding: cp037\n", "# coding: utf-16\n", "# coding: unicode_escape\n# \\N{LF}x"} {
		if _, err := decodeSource([]byte(text)); !errors.Is(err, errUnknownCoding) {
			t.Errorf("%q: error = %v", text, err)
		}
	}
}
