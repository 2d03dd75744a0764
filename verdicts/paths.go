package verdicts

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	lineSuffix = regexp.MustCompile(`(:L?\d+|#L\d+|::).*$`)
	extension  = regexp.MustCompile(`^\.([a-z][a-z0-9]{0,9}|[A-Z]{1,2}|\*|\{[a-z0-9,]+\})$`)
	// sourceExtensions tell a file from a method or a host, where a word has no slash.
	sourceExtensions = strings.Fields(".go .mod .sum .py .js .jsx .mjs .ts .tsx .rs .rb .java .kt .swift .c .h .cc .cpp .cs .php .sh .sql .css .scss .html .vue " +
		".svelte .md .txt .json .yml .yaml .toml .xml .lock .proto .tf .ini .cfg .env")
	bareFiles = strings.Fields("Makefile Dockerfile LICENSE README CHANGELOG CODEOWNERS Gemfile Rakefile Justfile Procfile Jenkinsfile")
	notFiles  = strings.Fields("e.g i.e a.k.a node.js next.js vue.js react.js nuxt.js express.js n/a and/or")
)

// pathsIn lists the files that a text names, without line numbers. Where the text is listed as files, less proof is needed.
func pathsIn(text string, listed bool) []string {
	if !mayNameFile(text, listed) {
		return nil
	}
	var paths []string
	for word := range strings.FieldsSeq(text) {
		if !mayNameFile(word, listed) {
			continue
		}
		if p := cleanPath(word); isFile(p, listed) {
			paths = append(paths, keep(p))
		}
	}
	return paths
}

// mayNameFile rules out plain words quickly. Only in a list may a file be "Makefile" or have backslashes alone.
func mayNameFile(text string, listed bool) bool {
	for i := range len(text) {
		if c := text[i]; c == '.' || c == '/' || listed && (c == '\\' || 'A' <= c && c <= 'Z') {
			return true
		}
	}
	return false
}

// cleanPath takes the punctuation and line numbers from around a word.
func cleanPath(word string) string {
	word = strings.TrimLeftFunc(word, isQuote)
	if !strings.Contains(word, ")/") {
		word = strings.TrimLeft(word, "(")
	}
	if strings.Contains(word, ":") || strings.Contains(word, "#") {
		word = lineSuffix.ReplaceAllString(word, "")
	}
	word = strings.TrimRightFunc(word, endsClause)
	return strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), "./")
}

func isQuote(r rune) bool    { return unicode.Is(unicode.Quotation_Mark, r) }
func endsClause(r rune) bool { return isMark(r) && (strings.ContainsRune(".,;:)。", r) || isQuote(r)) }

func isFile(p string, listed bool) bool {
	const longest = 300
	if p == "" || len(p) > longest {
		return false
	}
	ext, inFolder := path.Ext(p), strings.Contains(p, "/")
	if !slices.Contains(bareFiles, path.Base(p)) && (ext == "" || !slices.Contains(sourceExtensions, ext)) {
		if !listed && !inFolder || (!listed || !inFolder) && (ext == "" || !extension.MatchString(ext)) {
			return false
		}
	}
	return hasPathShape(p) && strings.ContainsFunc(p, unicode.IsLetter) && !slices.Contains(notFiles, strings.ToLower(p))
}

func hasPathShape(p string) bool {
	return p != "" && !strings.ContainsFunc(p, func(r rune) bool {
		return isMark(r) && !unicode.IsMark(r) && !strings.ContainsRune("_.*?/@+{}[](),$-", r)
	})
}

func unique(all []string) []string {
	if len(all) < 2 {
		return all
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		repeat := seen[s]
		seen[s] = true
		return repeat
	})
}

// codeSpans holds what a document sets as code, which needs less proof to be a path.
type codeSpans map[string]bool

func codeIn(lines []*line) codeSpans {
	spans := codeSpans{}
	for _, l := range lines {
		for _, code := range l.Code {
			spans[code] = true
		}
	}
	return spans
}

func (c codeSpans) isPath(word string) bool {
	p := cleanPath(word)
	acronyms := !strings.ContainsAny(p, ".*") && p == strings.ToUpper(p) && !strings.HasSuffix(p, "/") && !slices.Contains(bareFiles, p) // CI/CD
	isName := c[word] && !strings.Contains(word, "(") || strings.HasPrefix(p, ".") && len(p) > 2 || strings.Contains(p, "*")
	return !acronyms && (isFile(p, true) || isName && hasPathShape(p))
}

// pathsOf returns the paths that an item of a list consists of, if it has nothing else.
func (c codeSpans) pathsOf(item string) (paths []string, ok bool) {
	paths = strings.Fields(item)
	if c[item] && strings.ContainsAny(item, "/.") && len(paths) > 1 {
		return []string{item}, true
	}
	for i, word := range paths {
		if !c.isPath(word) {
			return nil, false
		}
		paths[i] = cleanPath(word)
	}
	return paths, true
}

// markedPaths returns the files and folders that a sentence sets as code.
func (c codeSpans) markedPaths(sentence string) []string {
	var paths []string
	for word := range strings.FieldsSeq(sentence) {
		if p := cleanPath(word); (c[word] || c[p]) && (isFile(p, false) || strings.Contains(p, "/") && p[0] != '/' && c.isPath(p)) {
			paths = append(paths, p)
		}
	}
	return paths
}

// listedPaths reads lists of paths, each of which may have a remark after it. A path within prose is not listed.
func (c codeSpans) listedPaths(texts []string) (paths []string, prose bool) {
	for _, text := range texts {
		for _, item := range listItems(text) {
			names, ok := c.pathsOf(item)
			prose = prose || !ok
			for _, name := range names {
				paths = append(paths, keep(name))
			}
		}
	}
	return unique(paths), prose
}

var (
	// pathLeadIn may stand before a path without making prose of it.
	pathLeadIn = regexp.MustCompile(`(?i)^(and |or )?((do not|don.t|never) (touch|change|modify|edit) |no changes (to|in|under) |(anything|everything|files) (in|under) |all of |only |(added|modified|deleted|created|updated|new|renamed|[amdr]):? )?`)
	// pathRemark is what follows a path: text in brackets, or all after a dash, a colon or a cell's edge.
	pathRemark = regexp.MustCompile(` \([^)]*\)?|( [—–#|-]+ |—|: ).*`)
	listItem   = regexp.MustCompile(`(\{[^}]*\}|[^,;])+`)
	listJoints = strings.NewReplacer(" and ", ",", " → ", ",", " -> ", ",", "、", ",", "\u060c", ",")
)

func listItems(text string) []string {
	if !strings.ContainsAny(text, " ,;—、\u060c") {
		return []string{text}
	}
	return splitItems(pathRemark.ReplaceAllString(withoutVerb(text), ""))
}

// withoutVerb drops a label such as "Modified: ", which would make a remark of the paths after it.
func withoutVerb(text string) string {
	if strings.Contains(text, ": ") {
		if verb := pathLeadIn.FindString(text); strings.HasSuffix(verb, ": ") {
			return text[len(verb):]
		}
	}
	return text
}

// splitItems divides a list that has no remarks.
func splitItems(list string) []string {
	parts := []string{listJoints.Replace(list)}
	if strings.ContainsAny(parts[0], ",;") {
		parts = listItem.FindAllString(parts[0], -1)
	}
	items := parts[:0]
	for _, item := range parts {
		if item = strings.TrimSpace(item); strings.Trim(item, "L0123456789 –-") == "" {
			continue // a range of lines
		}
		if strings.Contains(item, " ") {
			item = item[len(pathLeadIn.FindString(item)):]
		}
		items = append(items, item)
	}
	return items
}
