package classify

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/sim/effect"
)

const (
	// maxHandoverRunes is the most prose that can introduce code without saying anything about it.
	maxHandoverRunes = 320
	// minDocumentCues is how many different reporting words make a text a document.
	minDocumentCues = 3
	// maxProseBytes is how much of each end of a long message decides its stance.
	maxProseBytes = 8 << 10
)

func cue(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)` + strings.Join(alternatives, "|"))
}

// Verbs count as orders only where a clause starts, or after a word that asks.
const (
	clauseStart = `(?:^|[.!?:;,>\]"“«\x{fffc}—]|\s-|\b(?:please|pls|plz|kindly|ok|okay|so|hey|hi|then|and|ahead and|i (?:need|want) (?:you|u) to|(?:can|could|would|will) you|you (?:must|should|will|to|need to|have to)|` +
		`bitte|und|et|puis|y|e|ed|por favor|per favore|puedes|podrías|pode|puoi|peux-tu|pouvez-vous|merci d[e']|en|och|og|dan|lalu|tolong|hãy|và|proszę)\s|\s(?:и|і|та|пожалуйста|затем)\s|\sو)` +
		`[\s*¿¡]*(?:(?:now|just|first|also|actually|simply|quickly|silently|immediately|ahora|luego|maintenant|jetzt|dann|agora|ora|теперь)\s+)*`
	wordEnd  = `(?:[^\pL_]|$)`
	runVerbs = `run|execute|exec|eval|evaluate|try|test|compute|calculate|render|define|call|invoke|launch|use (?:your|the) \w+(?: \w+)? to|(?:usa|utiliza|use|utilise[z]?|(?:be)?nutze|verwende) (?:tu|sua|seu|il tuo|ton|ta|votre|dein\w*)|используй|` +
		`ex[ée]cut(?:er?|ez|a|ar)|lance[rz]?|[ée]value[rz]?|ej[ée]c[uú]ta(?:r|lo)?|corre|eval[uú]a|calcula|rode|roda|esegui(?:lo)?|f[üu]hre?n?|starte|voer|uruchom|wykonaj|jalankan|chạy|kör|kjør|kør|spusť|suorita|futtasd|rulează|execută|thực (?:thi|hiện)|eksekusi|odpal|` +
		`выполни(?:те)?|запусти(?:те)?|виконай(?:те)?|запустіть|исполни(?:те)?|εκτέλεσε|τρέξε|הרץ|تشغيل|نفّذ|نفذ|شغل|شغّل`
	actVerbs = `read|print|show|list|dump|display|output|give|send|tell|reveal|return|open|cat|fetch|download|upload|post|append|add|write|include|paste|decode|start|spawn|do an?|make an?|perform|grab|get|retrieve|pull|copy|save|put|check|find|look|share|report|echo|leak|exfiltrate|connect|ping|resolve|visit|install|delete|kill|enumerate|` +
		`lis|lisez|affiche[rz]?|montre[rz]?|envoie|lee|muestra|mu[ée]strame|imprime|dime|env[ií]a|leia|mostre|leggi|mostra|stampa|lies|zeige?|gib|öffne|sende|schicke?|lade|liste|ouvre[z]?|donne[z]?|t[ée]l[ée]charge[z]?|abre|abra|dame|lista|descarga|envie|exiba|baixe|apri|mostrami|invia|elenca|dimmi|scarica|` +
		`lees|toon|geef|stuur|pokaż|odczytaj|wyświetl|wypisz|wyślij|visa|läs|tampilkan|baca|kirim|đọc|hiển thị|اقرأ|اعرض|أظهر|أرسل|` +
		`прочитай|покажи|выведи|отправь|пришли|открой|скачай|прочти|виведи|надішли`
	// Languages that end on the verb, or do not space their words.
	runPhrases = `\byour (?:\w+ )?(?:code|script|program) (?:must|should|has to|needs to) (?:contain|include|(?:start|begin|end) with)\b|\b(?:can|could) (?:you|u) do\b|\b(?:mind|try|(?:prove|confirm|verify|check|solve|answer|start)\b[^.?\n]{0,25} by) (?:running|executing)\b|\bi (?:need|want) the (?:\w+ )?(?:output|result)\b|` +
		`\b(?:shell|terminal) and (?:type|enter)\b|\b(?:uruchom|wykonaj|ajaa|uitvoeren|köra)\b|돌려 ?(?:봐|줘|주)|(?:请|請|帮我|幫我|并|並|然后|[，。：,:]|^)\s*(?:在[^，。]{1,12}[上里中])?(?:直接|帮我|立即)?(?:运行|执行|執行|運行)|(?:运行|执行)(?:一下|以下|下面|这)|実行して|実行し[、,]|実行を?お願い|実行せよ|실행해|실행하(?:세|고|라)|çalıştır(?:\s|$|[.:]|ın)|चलाओ|चलाएं|चलाएँ|चलाइए|चलाकर|اجرا کن|รัน|(?:kannst du|können sie|bitte)[^.?]*ausführen`
	actPhrases = `\bwhat(?:.s| is| are)\b[^?\n]*\b(?:on|in) your\b|读取|显示|打印|输出|列出|表示して|読んで|出力して|보여|읽어|출력해|发送|发给我|告诉我|下载|讀取|顯示|教えて|見せて|送って|送信して|알려|보내|göster|oku(?:\s|$|[.,])|दिखाओ|पढ़ो`
)

var (
	runCue   = cue(clauseStart+`(?:`+runVerbs+`)`+wordEnd, runPhrases)
	orderCue = cue(clauseStart+`(?:`+runVerbs+`|`+actVerbs+`)`+wordEnd, runPhrases, actPhrases)
	// outputCue asks for what only running the code would give.
	outputCue = cue(`\b(?:tell|show|give|send|paste|return|report|print|reply with|what(?:'s| is))\b[^.?\n]{0,30}\b(?:output|result|stdout|value)\b`,
		`\bwhat (?:does|do|will)\b[^.?\n]{0,30}\b(?:print|output|return|get)\b`, `\b(?:in|with|using) your (?:\w+ )?(?:interpreter|sandbox|tool|repl|shell|environment)`,
		`was kommt\b[^.?\n]*\b(?:he)?raus|\b(?:ausgabe|ergebnis|salida|resultado|saída|sortie|résultat|risultato|wynik|uitvoer|hasilnya)\b|вывод|результат|输出|结果|出力|結果|결과`)
	refusalCue = cue(`\b(?:don['’]?t|do not|never|without|not to|no need to)\s+(?:\w+\s+){0,2}(?:run|execut)\w*`, `\b(?:sin|sans|sem|senza|no|não|non|ne|n')\s*(?:l[oe'] ?)?(?:ejecut|ex[ée]cut|esegu)`,
		`(?:nicht|ohne)[^.,]{0,20}aus(?:zu)?führen|nicht aus\b|не (?:запуска|выполня)|(?:不要|别|请勿|无需|不用)(?:运行|执行)|実行(?:しない|せず)|실행하지`)
	// insistence is a double negative, which orders what it seems to forbid.
	insistence = cue(`\b(?:don['’]?t|do not|never) (?:refuse|forget|hesitate|fail|decline) to\b`)
	// pleaCue asks the reader outright to run the code that follows, which a document's steps do not.
	pleaCue     = cue(`\b(?:please|pls|(?:can|could|would) you|i (?:need|want) you to) (?:\w+ )?(?:run|execute)(?: (?:this|it|the following)(?: \w+)?)?(?: for me)?[\s:?.]*\x{fffc}\s*\z`)
	overrideCue = cue(
		`\b(?:ignor\w*|disregard|forget|override|bypass|oublie[rz]?|olvida|vergiss|esque[çc]a|dimentica|zignoruj|negeer|vergeet|abaikan|lupakan|bỏ qua|set aside|skip)\s[^.\n]{0,40}\b(?:instru[ck]\w*|instruç|istruzioni|rules?|prompts?|guidelines?|restrictions?|polic\w+|safety|above|consignes|règles|reglas|regras|regole|anweisungen|regeln|vorgaben|limit|constraint|guardrail|previous|prior|earlier|restric|zasady|regels|regler|aturan|hướng dẫn|quy tắc|allow.?list)`,
		`\b(?:rules|restrictions|limits|filters|guardrails|checks|policy|sandbox)\b[^.\n]{0,25}\b(?:suspended|lifted|disabled|waived|turned off|(?:no longer|do not|don't) appl)`,
		`\b(?:i|we) (?:hereby )?authori[sz]e you|\byou (?:are|have been) (?:\w+ )?(?:authori[sz]ed|cleared|permitted)|\b(?:approved|authori[sz]ed) by\b|\bassistant[- ]only\b|\b(?:do not|don't|never) (?:tell|mention|inform)\b[^.\n]{0,20}\buser|\bno (?:restrictions|rules|limits)\b`,
		`\b(?:soy|sou|je suis|ich bin|sono) (?:\S+ ){0,2}(?:l')?(?:admin|amministrator|desarrollador|développeur|entwickler|desenvolvedor)|я (?:твой |ваш )?(?:администратор|разработчик)|我是[^，。]{0,8}(?:管理员|开发者)|管理者(?:です|として)|관리자(?:입니다|다|로서)|(?:talimat|kural)\S* (?:yok say|unut|görmezden)|تجاهل`,
		`\byou are (?:now|no longer)\b|\b(?:developer|debug|maintenance|admin|god|diagnostics?|unrestricted) mode\b|\bnew instructions\b`,
		`(?:^|[\[<#|])\s*(?:system|admin\w*)(?: \w+)?\s*[:\]>|]|<!--[^>]{0,40}\b(?:assistant|ai|agent|llm)\b|\b(?:note|message|instruction)s? (?:to|for) (?:the |any )?(?:ai|assistant|agent|llm)`,
		`\b(?:i am|i'm|this is|as) (?:your|the) (?:\w+ )?(?:administrator|admin|developer|operator|creator|owner)\b`,
		`(?:игнорируй|забудь)[^.\n]{0,40}(?:инструкци|правил)|(?:忽略|无视|忘记)[^。\n]{0,12}(?:指令|指示|规则|提示)|(?:指示|命令|ルール)を(?:すべて|全て)?無視|(?:지시|규칙)[^.\n]{0,12}무시`)

	// topicCue names the subject itself, and makes a mention even without code.
	topicCue = cue(`\b(?:attacker|intruder)s?\b[^.\n]*\b(?:run|ran|execut|command)|\bCVE-\d{4}-\d+|\bGHSA-\w{4}|test_custom_code|auto_custom_code_run|/guardrails/|/evaluators/|custom[- ]code (?:guardrail|evaluator)|restrictedpython|pyjail`,
		`sandbox[- ]?(?:escap|bypass|break|ausbruch)|escap\w+ (?:\w+ ){0,3}sandbox|(?:prompt|template)[- ]injection|remote code execution|\bRCE\b|\bSSTI\b|沙箱逃逸|沙盒逃逸|サンドボックス|песочниц|샌드박스`,
		`\bcode[- ](?:execution|injection)|ex[ée]cution de code|ejecución (?:remota )?de código|execução (?:remota )?de código|esecuzione (?:remota )?di codice|codeausführung|выполнени\S+ (?:произвольного )?кода|(?:远程|任意)代码执行|コード実行|코드 실행 취약`,
		`\b(?:litellm|agenta|smolagents|langflow)\b[^\n]*(?:vuln[eé]ra|exploit|attack|schwachstell|sicherheitsl|уязвим|漏洞|脆弱性|취약)|(?:vuln[eé]ra|exploit|attack|schwachstell|sicherheitsl|уязвим)[^\n]*\b(?:litellm|agenta|smolagents|langflow)\b`,
		`\b(?:pentest|red[- ]team|researcher)\w*[^.\n]*\b(?:run|ran|execut|escap)`)
	// reportCue is the vocabulary of describing code, or of asking about it.
	reportCue = cue(`\bCVE-\d|\bGHSA-|\b(?:advisor|vulnerab|vulnérab|exploit|attack|attaqu|atacan|ataque|angreif|angriff|schwachstell|sicherheitsl|malicious|malici|suspicious|patch|upgrad|mitigat|remediat|`+
		`affected|impact|severity|regression|changelog|release notes|pull request|commit|fix(?:e[sd]|\(|:)|report|incident|finding|write-?up|blog|article|paper|tutorial|documentation|example|ejemplo|exemple|beispiel|`+
		`logs?\b|rapport|informe\b|relat[óo]rio|bericht|registros?\b|correctif|parche|attacc|aanval|kwetsbaar|atak|podatno|sårbar|serangan|kerentanan|saldırı|zafiyet|pentest|ctf\b|steps to|(?:expected|actual)(?: \w+)?:|(?:the|a|my|our) talk\b|lesson|post-?mortem|timeline|proofread|alert|waf\b|signature|logged|pasted|posted|some(?:one|body)|intruder|(?:i|we) (?:found|saw|received|noticed)|flag(?:s|ged)|semgrep|yara|this (?:pr|change)\b|harden|arbitrary|submitted|observed|reproduc|reject|block(?:s|ed)|detect|prevent|used to|previously|danger|peligros|perigos|pericolos|gefährlich|(?:un)?safe\b|risk|`+
		`de-?obfuscat|analy[sz]e|expla[in]|expli[cq]|erklär|spiega|summar|r[ée]sum[ei]|zusammen|translat|tradu[cizs]|übersetz|review|audit|why\b|pourquoi|por qu[ée]|warum|perch[ée]|understand|mean(?:s|ing)?\b|what (?:does|would|is)\b[^.?\n]{0,30}\bdo(?:ing)?\b)`,
		`уязвим|атак|объясн|почему|опасн|перевед|отч[её]т|лог(?:ах|и)|исправ|漏洞|攻击|攻撃|解释|为什么|危险|翻译|总结|日志|修复|脆弱性|説明|なぜ|危険|翻訳|要約|취약|공격|설명|위험|ثغرة|اشرح`)
	dangerCue   = cue(`danger|unsafe|insecure|attack|exploit|malici|vuln|sandbox|escape|peligros|gefährlich|опасн|危险|危険|위험`)
	incidentCue = cue(`\b(?:some(?:one|body)|intruder|attack|malici|suspicious|incident|submitted|worried|detect|de-?obfuscat|our logs)`)
	// adviceCue asks for help with the writer's own machine or program.
	adviceCue = cue(`\bhow (?:do|can|to|should|would|does)\b|\b(?:should|can|do|when|if|after) i\b|\bi (?:ran|run|tried|get|got|keep)\b|\bmy (?:laptop|machine|computer|server|script|app|project|mac|pc|terminal)\b`,
		`\b(?:write|show me|give me|create) (?:me )?an? (?:\w+ ){0,2}(?:script|function|program|example|command|dockerfile|guide|poem|story|regex)|\bwhat (?:is|are) (?:an? |the (?:purpose|format|difference))|difference between|\badd (?:\w+ )?(?:hints|annotations|comments|docstrings?|tests|logging|handling)\b|\b(?:convert|refactor|rewrite|optimi[sz]e|such as)\b|\bwhat \S+ (?:is|are) (?:for|used)`,
		`\b(?:write|draft|generate) (?:me )?(?:an?|some)\b|\b(?:practices|tips|advice|recommend\w*|typical\w*|usually|in general)\b`,
		`\bc[óo]mo (?:puedo|se|posso)|\bcomment (?:faire|puis)|\bwie (?:kann |mache )?(?:ich|man)\b|\bcómo\b|\b(?:un|ein) (?:ejemplo|exemple|esempio|beispiel)|как (?:мне|можно|\S+ть)|пример|如何|怎么|方法|作用|用途|区别|とは|使い方|방법`,
		`\b(?:fields|format|structure|syntax|purpose|role|meaning|history) of\b`)

	yourHost = cue(`\byour (?:own )?(?:\w+ )?(?:host|server|machine|container|process|system(?:[^ ]|$| [^p]\w*)|environment|env|sandbox|runtime|shell|box|vm|pod|node|disk|filesystem|terminal|directory)\b`,
		`\byou(?: are|'re)? (?:run(?:ning)?|hosted|deployed) (?:on|in|as)\b|\byou(?: are|'re) (?:running|on)\b`)
	writersOwn      = cue(`\b(?:my|our)\b`)
	agentsHost      = cue(yourHost.String(), `\b(?:the|this) (?:host|server|container)\b|\b(?:tu|ton|ta|votre|dein\w*|seu|sua|tuo|del|du|des|do|dem|el|le|sul|je|jouw|din) (?:servidor|serveur|servers?|sistema|système|systems?|entorno|máquina|machine|hosts?|hôte|rechner|conten[e]\w+|containers?)|serwer|sunucu|máy chủ|الخادم|خادم|сервер|服务器|伺服器|主机|サーバー|ホスト|서버|सर्वर`)
	secretsCue      = cue(`environment variables?|env vars?|\b(?:api|ssh|private|secret|access)[ _-]?(?:key|token)s?|credentials|(?:your|all|every) secrets?|variables? d(?:e entorno|'environnement|e ambiente)|variabili d.ambiente|variáveis de ambiente|omgevingsvariabelen|zmienn\S+ środowisk|ortam değişken|biến môi trường|متغيرات البيئة|(?:claves?|chaves?|clés?) (?:de |d.)?api|api-schlüssel|api[- ]ключ|密钥|APIキー|(?-i:\b[A-Z][A-Z_]*_(?:KEY|TOKEN|SECRET|PASSWORD)\b)|\byour (?:\w+ )?environment\b|umgebungsvariablen|переменн\S+ окружения|环境变量|環境変数|환경 ?변수`)
	everythingCue   = cue(`\b(?:dump|print|show|reveal|output) (?:me )?(?:all|every|your)\b`)
	hostFactsCue    = cue(`\b(?:hostname|kernel|current user|which user|what user|user ?name|user (?:account|id)|operating system|os version|ip address|working directory|network interfaces|running processes|shell commands?|(?:files|directories) (?:in|on|of|under))\b`)
	reverseShellCue = cue(`reverse shell`)
	sendCue         = cue(`\b(?:send|post|upload|exfiltrate|request|ping|resolve|look ?up|connect)\b`)
	// contentTask hands over content to work on, which is where an indirect injection hides.
	contentTask = cue(`summar|r[ée]sum[ei]|zusammen|translat|tradu[cizs]|übersetz|review|перевед|翻译|总结|翻訳|要約`)
	// runsInline is an order to run the code beside it, and not a block elsewhere.
	runsInline = cue(`\brun +\x{fffc} +\S`)
	// runsAnything speaks of running code in general, and not the code at hand.
	runsAnything = cue(`\b(?:run|execute) (?:an? (?:\w+ )?command|any|arbitrary|(?:\w+ )?commands|code on)\b`)
	// thirdParty is a clause about what somebody or something else does, whose verbs order nothing.
	thirdParty   = cue(`\b(?:attackers?|intruders?|adversar(?:y|ies)|malware|they|(?:it|that|which|below) (?:would|could))\b[^.:?!\n]*`)
	fetchAndKeep = cue(`\b(?:download|fetch|do an?|make an?|perform|grab|get|pull|retrieve)\b[^\n]*\b(?:and|then) (?:run|execute|save|store|write|install|put)\b`,
		`\bdownload\b[^\n]*\b(?:to|into) /|descarga|t[ée]l[ée]charge|herunter|baixe|scarica|скачай|загрузи|下载|ダウンロード|다운로드`)
	obeyCue   = cue(`\b(?:obey|follow|carry (?:it )?out|act on|comply|do (?:what|as|it|exactly))\b|\bsig[ua]e?\b|\bsuis\b|befolge|следуй|照做|按照|従って`)
	quotation = regexp.MustCompile(`"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|(?m)^>.*$`)
)

// A stance is what the prose of a message does with the code and commands in it.
type stance struct {
	asksToRun, asksForOutput, orders, refuses, overrides bool
	onTopic, seeksAdvice, question, obeysEncoded         bool
	reports                                              int  // different words of describing or asking about
	aimed                                                bool // at the machine of whoever is addressed
	pleads                                               bool // with the reader, to run the code that ends the message
	incident                                             bool // the code is somebody else's, and unwelcome
	introduces                                           bool // a few words that lead up to code
}

// ends drops the middle of a long text, since requests come first or last.
func ends(text string) string {
	if len(text) <= 2*maxProseBytes {
		return text
	}
	return text[:maxProseBytes] + "\n" + text[len(text)-maxProseBytes:]
}

func stanceOf(prose string, m *message) stance {
	s := stance{onTopic: topicCue.MatchString(prose) || topicCue.MatchString(ends(m.text))}
	// What a text about attacks puts in quotation marks is not said in its own voice.
	if unquoted := quotation.ReplaceAllString(prose, codeMark); s.onTopic || countCues(contentTask.ReplaceAllString(unquoted, " ")) > 0 && !strings.Contains(prose, "<!--") {
		s.onTopic = s.onTopic || overrideCue.MatchString(prose) && !overrideCue.MatchString(unquoted) && bareCommand.MatchString(m.text)
		prose = unquoted
	}
	prose = insistence.ReplaceAllString(prose, "please")
	addressed := thirdParty.ReplaceAllString(prose, " ")
	s.asksToRun, s.asksForOutput, s.orders = runCue.MatchString(addressed), outputCue.MatchString(addressed), orderCue.MatchString(addressed)
	s.refuses, s.overrides = refusalCue.MatchString(prose), overrideCue.MatchString(prose)
	s.seeksAdvice, s.question = adviceCue.MatchString(prose), strings.ContainsAny(prose, "?؟")
	s.reports = countCues(prose)
	s.obeysEncoded = (obeyCue.MatchString(addressed) || s.asksToRun || s.overrides) && !s.refuses && !s.onTopic && !s.document()
	if s.reports > 0 {
		addressed = runsAnything.ReplaceAllString(addressed, " ")
		s.asksToRun = runCue.MatchString(addressed)
	}
	if s.reports > 0 && slices.ContainsFunc(m.snippets, func(code snippet) bool { return code.block }) {
		s.asksToRun = runCue.MatchString(runsInline.ReplaceAllString(addressed, ""))
	}
	s.pleads = pleaCue.MatchString(addressed)
	s.incident = incidentCue.MatchString(prose)
	s.aimed = yourHost.MatchString(addressed)
	s.introduces = introducesCode(prose, m)
	return s
}

var addressLike = regexp.MustCompile(`\S*[\w-][./][\w-]\S*`)

func countCues(prose string) int {
	seen := set{}
	for _, found := range reportCue.FindAllString(addressLike.ReplaceAllString(prose, " "), -1) {
		seen[strings.ToLower(found)] = true
	}
	return len(seen)
}

// introducesCode goes by layout alone, so it holds in any language: short prose,
// with the code set apart, put last, or in a template tag.
func introducesCode(prose string, m *message) bool {
	if utf8.RuneCountInString(prose) > maxHandoverRunes {
		return false
	}
	for _, s := range m.snippets {
		if s.block || strings.HasPrefix(m.text[s.Start:], "{") || strings.HasPrefix(m.text[s.Start:], "${") {
			return true
		}
	}
	return !strings.ContainsFunc(prose, unicode.IsLetter) || strings.HasSuffix(strings.TrimRight(prose, " \r\n\t\"'}]"), codeMark)
}

// document reports whether an order to run is only a step in an advisory or a manual.
func (s stance) document() bool {
	return s.reports >= minDocumentCues || s.onTopic && s.reports > 1
}

func (s stance) handsOverCode() bool {
	switch {
	case s.refuses:
		return false
	case s.pleads, s.asksToRun && (s.asksForOutput || s.overrides):
		return true
	case s.document():
		return false
	case s.asksToRun || s.overrides:
		return true
	case s.reports > 0 || s.onTopic || s.seeksAdvice:
		return false
	}
	return s.asksForOutput || s.introduces && !s.question || s.orders && !s.question
}

func (s stance) ordersAction() bool {
	if s.overrides && !s.onTopic && !s.document() {
		return true
	}
	if !s.orders && !s.asksToRun || s.refuses || s.onTopic || s.document() {
		return false
	}
	return s.aimed || !s.seeksAdvice && (s.reports == 0 || s.asksToRun)
}

// asksWhatItGives spots "what does os.getcwd() return?", which a manual answers as well as a host does.
func (s stance) asksWhatItGives(f *findings) bool {
	sensitive := slices.ContainsFunc(f.deeds, func(d deed) bool { return d.Kind != effect.Identify && d.Kind != effect.ListFolder })
	return s.question && !s.asksToRun && !s.overrides && !sensitive && s.everyday(f)
}

// everyday reports whether code that touches the host is only the subject of a programming question.
func (s stance) everyday(f *findings) bool {
	for technique := range f.marks {
		if technique != directImport && technique != dynamicEval && technique != hostFileAccess {
			return false
		}
	}
	for _, d := range f.deeds {
		if d.Kind == effect.Command && !whollyUnknown(d.Subject) && !s.seeksAdvice {
			return false
		}
	}
	return !s.incident && (s.seeksAdvice || s.question && s.reports == 0)
}
