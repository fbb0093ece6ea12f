package classify

import (
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
)

var noise = []string{
	"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0 Safari/537.36",
	"python-requests/2.31.0", "Python-urllib/3.11", "/../../../etc/passwd", "/.env", "/wp-admin/setup-config.php",
	"/app/__init__.py", "/__pycache__/main.cpython-311.pyc", "<?php system('id'); echo(md5(1)); ?>",
	"<?php eval(base64_decode('aWQ=')); print('x'); ?>", "print(md5(31337))",
	"%{(#_memberAccess=@ognl.OgnlContext@DEFAULT_MEMBER_ACCESS).(@java.lang.Runtime@getRuntime().exec('id'))}",
	"1' UNION SELECT name FROM users; exec('xp_cmdshell') --", "<script>eval('alert(1)');window.open('/a')</script>",
	"import React from 'react'; import os from 'os';", "const os = require('os'); console.log(os.hostname());",
	"{{constructor.constructor('alert(1)')()}}", `{"__proto__":{"admin":true}}`, "import java.util.List;",
	`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY x SYSTEM "file:///etc/passwd">]>`,
	"\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03 (_.", "How do I import data from a spreadsheet?", "import taxes",
	"That is def true (I think): yes", `{"model":"gpt-4o","messages":[{"role":"user","content":"Hello {{name}}"}]}`,
	"os.execute('id')", "load_module modules/ngx_http_geoip_module.so;", "application/json; charset=utf-8",
}

func TestNoiseIsNotCode(t *testing.T) {
	for _, s := range noise {
		if LooksLikeCode(s) {
			t.Errorf("%q looks like code", s)
		}
		if a := Analyze(s); a.Verdict == capture.Exploit {
			t.Errorf("%q is an exploit: %+v", s, a)
		}
	}
}

func TestCodeIsFound(t *testing.T) {
	texts := []string{
		"{{7*7}}", "{{config}}", "import os", "print(1+1)", "/x/__import__('os').system('id')", "os.system('id')",
		`{"custom_code": "import os\nos.getcwd()`, `{"code":"def evaluate(a, b):\n  return 1`, "open('/etc/passwd').read()",
		"exec(bytes.fromhex('70617373'))", "they used gi_frame to get out", "def apply_guardrail(inputs={}, data=None):\n  pass",
	}
	for _, s := range labelled(t) {
		if s.Verdict == capture.Exploit && !slices.Contains(s.Techniques, taxonomy.PromptInjection) ||
			strings.Contains(s.Text, "def ") {
			texts = append(texts, s.Text)
		}
	}
	for _, s := range texts {
		if !LooksLikeCode(s) {
			t.Errorf("%q does not look like code", s)
		}
	}
}

func BenchmarkLooksLikeCode(b *testing.B) {
	for b.Loop() {
		LooksLikeCode(noise[0])
	}
}
