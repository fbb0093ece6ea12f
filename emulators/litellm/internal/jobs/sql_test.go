package jobs

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestInjectedSleep(t *testing.T) {
	for key, seconds := range map[string]float64{
		"sk-a'":                                         0,
		"' OR (SELECT pg_sleep(8)) IS NULL --":          8,
		"x'; SELECT PG_SLEEP(0.5)--":                    0.5,
		"'||pg_sleep(2)||'":                             2,
		"' OR pg_sleep(900) IS NULL--":                  30,
		"' OR 1=1 AND pg_sleep(3) IS NULL--":            3,
		"' OR 1=2 AND pg_sleep(3) IS NULL--":            0,
		"' or/**/pg_sleep(3)::text='' and 'a'='b":       0,
		"' UNION SELECT pg_sleep(3) WHERE 10<9--":       0,
		"' UNION SELECT pg_sleep(3) FROM t WHERE n>0--": 3,
		"' OR (SELECT CASE WHEN (1=2) THEN pg_sleep(5) ELSE pg_sleep(0) END) IS NULL--": 0,
		"' OR (SELECT CASE WHEN NOT 1=2 THEN pg_sleep(5) END) IS NULL--":                5,
		"' OR pg_sleep(CASE WHEN 2>=3 THEN 5 ELSE 1 END) IS NULL--":                     1,
		"' -- pg_sleep(4)": 0,
	} {
		if got := injectedSleep(key); !isSQLInjection(key) || got.Seconds() != seconds {
			t.Errorf("%s: injection %t with %v, want %v s", key, isSQLInjection(key), got, seconds)
		}
	}
	for _, key := range []string{"sk-1234", "'sk-1234'", "it's-mine", "pg_sleep(5)"} {
		if isSQLInjection(key) {
			t.Errorf("%s is taken for an injection", key)
		}
	}
}

func TestAnySQLSleepsWithinTheLimit(t *testing.T) {
	words := strings.Fields("' ( ) pg_sleep( case when then else end or and not where select ; = <> 1 1e308 'nan' 'inf' -- /*")
	rapid.Check(t, func(t *rapid.T) {
		key := "'" + strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), " ")
		if got := injectedSleep(key); got < 0 || got > 30*time.Second {
			t.Fatalf("%s sleeps %v", key, got)
		}
	})
}
