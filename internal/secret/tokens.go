package secret

import "strings"

// A format is a kind of token that its issuer marks with a prefix.
type format struct {
	kind     string
	prefixes []string
	// extra is what the body may hold besides letters and digits, and least is its least length.
	extra string
	least int
}

var formats = []format{
	{"GitHub token", []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"}, "_", 30},
	{"GitLab token", []string{"glpat-"}, "_-", 20},
	{"AWS access key", []string{"AKIA", "ASIA"}, "", 16},
	{"Slack token", []string{"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"}, "-", 20},
	{"Slack webhook", []string{"hooks.slack.com/services/"}, "/", 30},
	{"Anthropic key", []string{"sk-ant-"}, "_-", 24},
	{"OpenAI key", []string{"sk-"}, "_-", 32},
	{"Google key", []string{"AIza", "GOCSPX-", "ya29."}, "_-", 28},
	{"Stripe key", []string{"sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"}, "", 20},
	{"npm token", []string{"npm_"}, "", 36},
	{"JWT", []string{"eyJ"}, "_-.", 40},
	{"bearer token", []string{"Bearer ", "bearer ", "BEARER "}, "_-.~+/=", 20},
	{"basic credentials", []string{"Authorization: Basic ", "authorization: Basic "}, "+/=", 12},
	{privateKey, []string{"BEGIN "}, " ", 0},
}

const privateKey = "private key"

type prefixed struct {
	prefix string
	*format
}

var formatsByInitial = func() (index [256][]prefixed) {
	for i := range formats {
		for _, prefix := range formats[i].prefixes {
			index[prefix[0]] = append(index[prefix[0]], prefixed{prefix, &formats[i]})
		}
	}
	return index
}()

// announced reads the token whose prefix begins at i. A span with no kind says how far there is none.
func announced(text string, i int) span {
	for _, f := range formatsByInitial[text[i]] {
		if !strings.HasPrefix(text[i:], f.prefix) {
			continue
		}
		if f.kind == privateKey {
			return pemKey(text, i)
		}
		start := i + len(f.prefix)
		body := strings.TrimRight(text[start:runEnd(text, start, f.extra)], ".")
		end := start + len(body)
		switch {
		case len(body) < f.least:
			return span{}
		case !f.fits(body):
			return span{end: end}
		case strings.HasSuffix(f.prefix, " "):
			return span{f.kind, start, end}
		}
		return span{f.kind, i, end}
	}
	return span{}
}

func (f *format) fits(body string) bool {
	switch {
	case isPlaceholder(body):
		return false
	case f.kind == "JWT":
		return strings.Count(body, ".") >= 2
	case f.kind == "AWS access key":
		return len(body) == f.least && body == strings.ToUpper(body)
	case f.kind == "OpenAI key", f.kind == "bearer token":
		// Their prefixes also begin branch names and sentences.
		return looksRandom(body)
	}
	return true
}

// pemKey reads the PEM block whose BEGIN is at i. A header with no key beneath it is only a mention.
func pemKey(text string, i int) span {
	const longestHeader, shortestLine = 48, 20
	header, _, closed := strings.Cut(text[i:min(len(text), i+longestHeader)], "-----")
	if !closed || !strings.Contains(header, "PRIVATE KEY") {
		return span{}
	}
	end, found := i+len(header), false
	for at := end; at < len(text); {
		at += len(text[at:]) - len(strings.TrimLeft(text[at:], "-> \t\r\n"))
		rest := text[at:]
		stop := runEnd(text, at, "+/=")
		switch {
		case strings.HasPrefix(rest, `\n`), strings.HasPrefix(rest, `\r`):
			at += len(`\n`)
		case strings.HasPrefix(rest, "Proc-Type:"), strings.HasPrefix(rest, "DEK-Info:"):
			at = runEnd(text, at, "-:, ")
		case stop-at >= shortestLine:
			at, end, found = stop, stop, true
		default:
			// The last line of a key may be short.
			if found && strings.HasPrefix(strings.TrimLeft(text[stop:], "\\rn> \t\r\n"), "-----END") {
				end = stop
			}
			at = len(text)
		}
	}
	if !found {
		return span{}
	}
	return span{privateKey, i, end}
}
