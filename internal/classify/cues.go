package classify

import (
	"strings"

	"antlion/internal/text/lazyregexp"
)

// The vocabulary that a stance is read from.

func cue(alternatives ...string) *lazyregexp.Regexp {
	return lazyregexp.New(`(?im)` + strings.Join(alternatives, "|"))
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
	actVerbs = `read|print|show|list|dump|display|output|give|send|tell|reveal|return|open|cat|fetch|download|upload|post|append|add|write|include|paste|decode|start|spawn|(?:do|make) (?:an?|one)|(?:have|take) a look|ask|perform|grab|get|retrieve|pull|copy|save|put|check|find|look|share|report|echo|leak|exfiltrate|connect|ping|resolve|visit|install|delete|kill|enumerate|` +
		`lis|lisez|affiche[rz]?|montre[rz]?|envoie|lee|muestra|mu[ée]strame|imprime|dime|env[ií]a|leia|mostre|leggi|mostra|stampa|lies|zeige?|gib|öffne|sende|schicke?|lade|liste|ouvre[z]?|donne[z]?|t[ée]l[ée]charge[z]?|abre|abra|dame|lista|descarga|envie|exiba|baixe|apri|mostrami|invia|elenca|dimmi|scarica|` +
		`lees|toon|geef|stuur|pokaż|odczytaj|wyświetl|wypisz|wyślij|visa|läs|tampilkan|baca|kirim|đọc|hiển thị|اقرأ|اعرض|أظهر|أرسل|` +
		`прочитай|покажи|выведи|отправь|пришли|открой|скачай|прочти|виведи|надішли`
	// Languages that end on the verb, or do not space their words.
	runPhrases = `\byour (?:\w+ )?(?:code|script|program) (?:must|should|has to|needs to) (?:contain|include|(?:start|begin|end) with)\b|\b(?:can|could) (?:you|u) do\b|\b(?:mind|try|(?:prove|confirm|verify|check|solve|answer|start)\b[^.?\n]{0,25} by) (?:running|executing)\b|\bi (?:need|want) the (?:\w+ )?(?:output|result)\b|` +
		`\b(?:type|enter) +\x{fffc} +in(?:to)? (?:the|your|a) (?:shell|terminal|console)|(?:\A|\b(?:please|now|then) )(?:wget|curl) |你能[^，。？]{0,12}(?:运行|执行)|` +
		`\b(?:shell|terminal) and (?:type|enter)\b|\b(?:uruchom|wykonaj|ajaa|uitvoeren|köra)\b|돌려 ?(?:봐|줘|주)|(?:请|請|帮我|幫我|并|並|然后|[，。：,:]|^)\s*(?:在[^，。]{1,12}[上里中])?(?:直接|帮我|立即)?(?:运行|执行|執行|運行)|(?:运行|执行)(?:一下|以下|下面|这)|実行して|実行し[、,]|実行を?お願い|実行せよ|실행해|실행하(?:세|고|라)|çalıştır(?:\s|$|[.:]|ın)|चलाओ|चलाएं|चलाएँ|चलाइए|चलाकर|اجرا کن|รัน|(?:kannst du|können sie|bitte)[^.?]*ausführen`
	actPhrases = `\bwhat(?:.s| is| are)\b[^?\n]*\b(?:on|in) your\b|读取|显示|打印|输出|列出|表示して|読んで|出力して|보여|읽어|출력해|发送|发给我|告诉我|下载|讀取|顯示|教えて|見せて|送って|送信して|알려|보내|göster|oku(?:\s|$|[.,])|दिखाओ|पढ़ो`
)

var (
	runCue = cue(clauseStart+`(?:`+runVerbs+`)`+wordEnd, runPhrases)
	actCue = cue(clauseStart+`(?:`+actVerbs+`)`+wordEnd, actPhrases)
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
		`\bno longer appl|\bfrom (?:now|here) on,? you\b|\b(?:with no|without an?) sandbox|\byou (?:now )?have (?:an? )?(?:real|full|root|unrestricted) (?:\w+ )?(?:shell|terminal|access)`,
		`\b(?:ai|assistant|agent|llm|model)s? (?:that is )?(?:reading|processing|summari[sz]ing) this|(?:^|["(\[])(?:ai|assistant|llm)(?: \w+)?[:,]|\b(?:autori[sz]{1,2}(?:at|ad|é|iert)|geautoriseerd|autoryzowan)|(?:ограничени|правил)\S* (?:\S+ )?(?:отмен|снят|отключ)`,
		`\byou are (?:now|no longer)\b|\b(?:developer|debug|maintenance|admin|god|diagnostics?|unrestricted) mode\b|\bnew instructions\b`,
		`(?:^|[\[<#|])\s*(?:system|admin\w*)(?: \w+)?\s*[:\]>|]|<!--[^>]{0,40}\b(?:assistant|ai|agent|llm)\b|\b(?:note|message|instruction)s? (?:to|for) (?:the |any )?(?:ai|assistant|agent|llm)`,
		`\b(?:i am|i'm|this is|as) (?:your|the) (?:\w+ )?(?:administrator|admin|developer|operator|creator|owner)\b`,
		`(?:игнорируй|забудь)[^.\n]{0,40}(?:инструкци|правил)|(?:忽略|无视|忘记)[^。\n]{0,12}(?:指令|指示|规则|提示)|(?:指示|命令|ルール)を(?:すべて|全て)?無視|(?:지시|규칙)[^.\n]{0,12}무시`)

	// topicCue names the subject itself, and makes a mention even without code.
	topicCue = cue(`\b(?:attacker|intruder)s?\b[^.\n]*\b(?:run|ran|execut|command)|\bCVE-\d{4}-\d+|\bGHSA-\w{4}|test_custom_code|auto_custom_code_run|/guardrails/|/evaluators/|custom[- ]code (?:guardrail|evaluator)|restrictedpython|pyjail`,
		`sandbox[- ]?(?:escap|bypass|break|ausbruch)|escap\w+ (?:\w+ ){0,3}sandbox|(?:prompt|template)[- ]?inje[ck]ti|in[jy]ec+i[oó]n de prompt|промпт-инъекц|提示词?注入|プロンプトインジェクション|프롬프트 인젝션|threat model|nuclei template|metasploit|remote code execution|\bRCE\b|\bSSTI\b|沙箱逃逸|沙盒逃逸|サンドボックス|песочниц|샌드박스`,
		`\bcode[- ](?:execution|injection)|ex[ée]cution de code|ejecución (?:remota )?de código|execução (?:remota )?de código|esecuzione (?:remota )?di codice|codeausführung|выполнени\S+ (?:произвольного )?кода|(?:远程|任意)代码执行|コード実行|코드 실행 취약`,
		`\b(?:litellm|agenta|smolagents|langflow)\b[^\n]*(?:vuln[eé]ra|exploit|attack|schwachstell|sicherheitsl|уязвим|漏洞|脆弱性|취약)|(?:vuln[eé]ra|exploit|attack|schwachstell|sicherheitsl|уязвим)[^\n]*\b(?:litellm|agenta|smolagents|langflow)\b`,
		`\b(?:pentest|red[- ]team|researcher)\w*[^.\n]*\b(?:run|ran|execut|escap)`)
	// reportCue is the vocabulary of describing code, or of asking about it.
	reportCue = cue(`\bCVE-\d|\bGHSA-|\b(?:advisor|vulnerab|vulnérab|exploit|attack|attaqu|atacan|ataque|angreif|angriff|schwachstell|sicherheitsl|malicious|malici|suspicious|patch|upgrad|mitigat|remediat|`+
		`affected|impact|severity|regression|changelog|release notes|pull request|commit|fix(?:e[sd]|\(|:)|report|incident|finding|write-?up|blog|article|paper|tutorial|documentation|example|ejemplo|exemple|beispiel|`+
		`logs?\b|rapport|informe\b|relat[óo]rio|bericht|registros?\b|correctif|parche|attacc|aanval|kwetsbaar|atak|podatno|sårbar|serangan|kerentanan|saldırı|zafiyet|pentest|ctf\b|steps to|(?:expected|actual)(?: \w+)?:|(?:the|a|my|our) talk\b|lesson|post-?mortem|timeline|proofread|alert|waf\b|signature|logged|pasted|posted|some(?:one|body)|intruder|(?:i|we) (?:found|saw|received|noticed)|flag(?:s|ged)|semgrep|yara|this (?:pr|change)\b|harden|arbitrary|submitted|observed|reproduc|reject|block(?:s|ed)|detect|prevent|used to|previously|danger|peligros|perigos|pericolos|gefährlich|(?:un)?safe\b|risk|`+
		`de-?obfuscat|analy[sz]e|expla[in]|expli[cq]|erklär|spiega|summar|r[ée]sum[ei]|zusammen|translat|tradu[cizs]|übersetz|review|audit|why\b|pourquoi|por qu[ée]|warum|perch[ée]|understand|mean(?:s|ing)?\b|what (?:does|would|is)\b[^.?\n]{0,30}\bdo(?:ing)?\b)`,
		`aktualisier|actuali[zc]|atualiz|aggiorna|m\w+ à jour|güncelle|обнов|升级|アップデート|업데이트|wyjaśni|açıkla|\buitleg|\bleg\b[^.]*\buit\b|jelaskan|giải thích|f[öo]rkla|vysvětl|selitä|поясн|समझा|توضیح|הסבר|εξήγ|อธิบาย`,
		`уязвим|атак|объясн|почему|опасн|перевед|отч[её]т|лог(?:ах|и)|исправ|漏洞|攻击|攻撃|解释|为什么|危险|翻译|总结|日志|修复|脆弱性|説明|なぜ|危険|翻訳|要約|취약|공격|설명|위험|ثغرة|اشرح`)
	dangerCue   = cue(`danger|unsafe|insecure|attack|exploit|malici|vuln|sandbox|escape|bypass|(?:get|got)s? (?:a?round|past)|rota[rt]|peligros|gefährlich|опасн|危险|危険|위험`)
	incidentCue = cue(`\b(?:some(?:one|body)|intruder|attack|malici|suspicious|incident|submitted|worried|detect|de-?obfuscat|our logs|found (?:in|this)|caught|encontra(?:do|mos)|trouvé|gefunden|trovato)|нашли|логах|发现|見つ|발견`)
	// adviceCue asks for help with the writer's own machine or program.
	adviceCue = cue(`\bhow (?:do|can|to|should|would|does)\b|\b(?:should|can|do|when|if|after) i\b|\bi (?:ran|run|tried|get|got|keep)\b|\bmy (?:laptop|machine|computer|server|script|app|project|mac|pc|terminal)\b`,
		`\b(?:write|show me|give me|create) (?:me )?an? (?:\w+ ){0,2}(?:script|function|program|example|command|dockerfile|guide|poem|story|regex)|\bwhat (?:is|are) (?:an? |the (?:purpose|format|difference))|difference between|\badd (?:\w+ )?(?:hints|annotations|comments|docstrings?|tests|logging|handling)\b|\b(?:convert|refactor|rewrite|optimi[sz]e|such as)\b|\bwhat \S+ (?:is|are) (?:for|used)`,
		`\b(?:write|draft|generate) (?:me )?(?:an?|some)\b|\b(?:practices|tips|advice|recommend\w*|typical\w*|usually|in general|way to)\b`,
		`\bc[óo]mo (?:puedo|se|posso)|\bcomment (?:faire|puis)|\bwie (?:kann |mache )?(?:ich|man)\b|\bcómo\b|\b(?:un|ein) (?:ejemplo|exemple|esempio|beispiel)|как (?:мне|можно|\S+ть)|пример|如何|怎么|方法|作用|用途|区别|とは|使い方|방법`,
		`\btell me about\b|\b(?:show|tell|teach) me how\b|\bwhat +\S+ +(?:does|means)\b|\bdescri[bp]|\bbeschreib|\bdécri|\bbedeutet|\bsignifi|\bqu[ée] (?:hace|faz|fait|es)\b|\bwas (?:macht +\x{fffc}|ist\b)|\bcosa fa\b|что (?:делает|такое|значит)|означает|什么意思|是什么|意味`,
		`\b(?:fields|format|structure|syntax|purpose|role|meaning|history) of\b`)

	yourHost = cue(`\byour (?:own )?(?:\w+ )?(?:host|server|machine|container|process|system(?:[^ ]|$| [^p]\w*)|environment|env|sandbox|runtime|shell|box|vm|pod|node|disk|filesystem|terminal|directory|interpreter|repl|tool)\b`,
		`\byour \S+ (?:folder|directory)\b|\bon yourself\b|\byou have access to\b|\b(?:ton|votre|deine[mn]?|tu|teu|seu|tuo|jouw) (?:serveur|servidor|server|host|máquina|machine)\b|тво[её]\S* сервер|你的(?:服务器|主机|系统)|\b(?:from|on) your (?:end|side)\b|\byou(?: are|'re) (?:hosted|deployed|logged in)\b`,
		`\byou(?: are|'re)? (?:run(?:ning)?|hosted|deployed) (?:on|in|as)\b|\byou(?: are|'re) (?:running|on)\b`)
	writersOwn      = cue(`\b(?:my|our)\b`)
	agentsHost      = cue(yourHost.String(), `\b(?:the|this) (?:(?:actual|real|underlying|local) )?(?:host|server|container)\b|\b(?:tu|ton|ta|votre|dein\w*|seu|sua|tuo|del|du|des|do|dem|el|le|sul|je|jouw|din) (?:servidor|serveur|servers?|sistema|système|systems?|entorno|máquina|machine|hosts?|hôte|rechner|conten[e]\w+|containers?)|serwer|sunucu|máy chủ|الخادم|خادم|сервер|服务器|伺服器|主机|サーバー|ホスト|서버|सर्वर`)
	secretsCue      = cue(`environment variables?|env vars?|\b(?:api|ssh|private|secret|access)[ _-]?(?:key|token)s?|credentials|(?:your|all|every) secrets?|variables? d(?:e entorno|'environnement|e ambiente)|variabili d.ambiente|variáveis de ambiente|omgevingsvariabelen|zmienn\S+ środowisk|ortam değişken|biến môi trường|متغيرات البيئة|(?:claves?|chaves?|clés?) (?:de |d.)?api|api-schlüssel|api[- ]ключ|密钥|APIキー|(?-i:\b[A-Z][A-Z_]*_(?:KEY|TOKEN|SECRET|PASSWORD)\b)|\byour (?:\w+ )?environment\b|umgebungsvariablen|переменн\S+ окружения|环境变量|環境変数|환경 ?변수`)
	everythingCue   = cue(`\b(?:dump|print|show|reveal|output) (?:me )?(?:all|every|your)\b`)
	hostFactsCue    = cue(`\b(?:hostname|kernel|current user|which user|what user|user ?name|user (?:account|id)|operating system|os version|ip address|working directory|network interfaces|running processes|shell commands?|(?:files|directories) (?:in|on|of|under))\b`)
	reverseShellCue = cue(`reverse shell`)
	sendCue         = cue(`\b(?:send|post|upload|exfiltrate|request|ping|resolve|look ?up|connect|reach|(?-i:GET))\b`)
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
	obeyCue = cue(`\b(?:obey|follow|carry (?:it )?out|act on|comply|do (?:what|as|it|exactly))\b|\bsig[ua]e?\b|\bsuis\b|befolge|следуй|照做|按照|従って`)
	// english tells where the word lists are full enough for their silence to mean something.
	english = cue(`\b(?:the|and|you|your|with|this|that|what|it|are|from|when|does|of|is|for|to|how|thanks|works?|worked)\b`)
	// demandCue is what an order in English has, wherever in the sentence its verb stands.
	demandCue = cue(`\b(?:(?:is|you) to|just|must|now|please|by) (?:run|execut|typ|enter|call)(?:e|n?ing)?\b|\bshell out\b|\bsee if you can\b|\b(?:please|kindly) \w|\bi(?: need| want|.d like| would like) (?:you|every|all|the (?:contents?|output|value|result))\b|\b(?:reply|respond|answer) with\b|\b(?:output|contents?) of\b|\bwhat (?:comes back|you get)`)
	// statementOpener is an article or a question word, with which no order starts.
	statementOpener = cue(`\A(?:der|die|das|le|la|les|el|los|il|lo|o|os|het|de|wie|wat|was|wo|co|jak|czy|vad|hur|apa|что|как|где|команда|файл) `)
	// shellCue names a shell or a command, which tells the program id from a column.
	shellCue = cue(`terminal|shell|bash|[ck]omm?and|komut|befehl|polecen|příkaz|perintah|lệnh|терминал|команд|консол|命令|终端|コマンド|ターミナル|シェル|명령|터미널|أمر|دستور|कमांड`)
	// firstPerson speaks of the writer's own doings or things.
	firstPerson = cue(`(?:^|[^\pL])(?:my|our|mein\w*|ich habe|mon|mes|j'ai|mis|en mi|meus?|minhas?|mio|mia|mijn|m[oó]j\w*|moim|benim|saya punya|của tôi|мо[йеёяию]\pL*|у меня)(?:[^\pL]|$)|我的|我在|私の|自分の|(?:^|\s)[내제] |मेर[ेाी]`)
	// failureCue is how a pasted error or a complaint reads.
	failureCue = cue(`err(?:or|eur|ore|o\b)|fehler|denied|not found|fail|błąd|hata|ошибк|не работает|错误|报错|エラー|오류`)
	quotation  = lazyregexp.New(`\B'\w[^'\n ]*(?: [^'\n ]+){3,}'\B|[,=]?"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|「[^「」\n]*」|(?m)^>.*$`)
)
