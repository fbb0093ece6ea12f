package pysyntax

import (
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/runenames"
)

// runeNamed resolves the name in a \N{...} escape.
func runeNamed(name string) (rune, bool) {
	if hex, ok := strings.CutPrefix(name, "CJK UNIFIED IDEOGRAPH-"); ok {
		code, err := strconv.ParseUint(hex, 16, 20)
		return rune(code), err == nil && len(hex) <= 5 && unicode.Is(unicode.Unified_Ideograph, rune(code))
	}
	r, ok := runesByName()[strings.ToUpper(name)]
	return r, ok && isASCII(name)
}

// runesByName takes a few megabytes, so it is built on first use.
var runesByName = sync.OnceValue(func() map[string]rune {
	names := make(map[string]rune)
	for _, named := range [][2]rune{{0, 0x1FFFF}, {0x2F800, 0x2FFFF}, {0xE0000, 0xE01FF}} {
		for r := named[0]; r <= named[1]; r++ {
			if name := runenames.Name(r); name != "" && name[0] != '<' {
				names[name] = r
			}
		}
	}
	for r, aliases := range runeAliases {
		for alias := range strings.SplitSeq(aliases, ",") {
			names[alias] = r
		}
	}
	addHangul(names)
	return names
})

func addHangul(names map[string]rune) {
	r := '\uAC00'
	for lead := range strings.SplitSeq("G,GG,N,D,DD,R,M,B,BB,S,SS,,J,JJ,C,K,T,P,H", ",") {
		for vowel := range strings.SplitSeq("A,AE,YA,YAE,EO,E,YEO,YE,O,WA,WAE,OE,YO,U,WEO,WE,WI,YU,EU,YI,I", ",") {
			for tail := range strings.SplitSeq(",G,GG,GS,N,NJ,NH,D,L,LG,LM,LB,LS,LT,LP,LH,M,B,BS,S,SS,NG,J,C,K,T,P,H", ",") {
				names["HANGUL SYLLABLE "+lead+vowel+tail] = r
				r++
			}
		}
	}
}

// runeAliases holds Unicode's aliases for the common control and format characters, which runenames lacks.
var runeAliases = map[rune]string{
	0x00: "NULL,NUL", 0x07: "ALERT,BEL", 0x08: "BACKSPACE,BS",
	0x09: "CHARACTER TABULATION,HORIZONTAL TABULATION,HT,TAB",
	0x0A: "LINE FEED,NEW LINE,END OF LINE,LF,NL,EOL",
	0x0B: "LINE TABULATION,VERTICAL TABULATION,VT", 0x0C: "FORM FEED,FF", 0x0D: "CARRIAGE RETURN,CR",
	0x1B: "ESCAPE,ESC", 0x20: "SP", 0x7F: "DELETE,DEL", 0x85: "NEXT LINE,NEL", 0xA0: "NBSP", 0xAD: "SHY",
	0x200B: "ZWSP", 0x200C: "ZWNJ", 0x200D: "ZWJ", 0x200E: "LRM", 0x200F: "RLM", 0x202F: "NNBSP",
	0xFEFF: "BYTE ORDER MARK,BOM,ZWNBSP",
}
