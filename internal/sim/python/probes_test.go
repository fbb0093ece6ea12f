package python_test

import (
	"testing"

	"antlion/internal/testkit/slow"
)

func TestLibraryBombsMeetTheBudget(t *testing.T) {
	slow.Test(t)
	for _, source := range []string{
		"import difflib; difflib.SequenceMatcher(None, 'a'*9000, 'a'*9000, False).ratio()",
		"import textwrap; textwrap.wrap('a '*50000, 1, subsequent_indent='x'*100000)",
		"import textwrap; textwrap.indent('a\\n'*9000, 'x'*100000)",
		"import string; string.Template('$a'*9000).substitute(a='x'*100000)",
		"import itertools; itertools.tee('a', 10**12)",
		"import itertools; list(itertools.groupby(itertools.repeat(1)))",
		"import itertools; next(itertools.batched(itertools.count(), 10**12))",
		"import collections; list(collections.Counter(a=10**12).elements())",
	} {
		if _, in := run(t, source); in.Exceeded == "" {
			t.Errorf("no limit stopped %s", source)
		}
	}
}
