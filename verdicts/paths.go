package verdicts

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/qaloop/qaloop/verdicts/internal/words"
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
	mayName := func(text string) bool { return listed || strings.Contains(text, ".") || strings.Contains(text, "/") }
	if !mayName(text) {
		return nil
	}
	var paths []string
	for word := range strings.FieldsSeq(text) {
		if !mayName(word) {
			continue
		}
		if p := cleanPath(word); isFile(p, listed) {
			paths = append(paths, keep(p))
		}
	}
	return paths
}

// cleanPath takes the punctuation and line numbers from around a word.
func cleanPath(word string) string {
	word = strings.TrimLeft(word, `"'“‘`)
	if !strings.Contains(word, ")/") {
		word = strings.TrimLeft(word, "(")
	}
	if strings.ContainsAny(word, ":#") {
		word = lineSuffix.ReplaceAllString(word, "")
	}
	word = strings.TrimRight(word, `.,;:)"'”’`)
	return strings.TrimPrefix(strings.ReplaceAll(word, `\`, "/"), "./")
}

func isFile(p string, listed bool) bool {
	const longest = 300
	if p == "" || len(p) > longest || slices.Contains(notFiles, strings.ToLower(p)) || !strings.ContainsFunc(p, unicode.IsLetter) {
		return false
	}
	ext, inFolder := path.Ext(p), strings.Contains(p, "/")
	if !slices.Contains(bareFiles, path.Base(p)) && !slices.Contains(sourceExtensions, ext) {
		if !listed && !inFolder || !extension.MatchString(ext) && (!listed || !inFolder) {
			return false
		}
	}
	return hasPathShape(p)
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

var (
	inLabels  = words.NewSet("in, in scope, scope in")
	outLabels = words.NewSet("out, out of scope, scope out, not in scope, do not touch")
	// pathLeadIn may stand before a path without making prose of it.
	pathLeadIn = regexp.MustCompile(`(?i)^(and |or )?((do not|don.t|never) (touch|change|modify|edit) |no changes (to|in|under) |(anything|everything|files) (in|under) |all of |only |(added|modified|deleted|created|updated|new|renamed|[amdr]):? )?`)
	exceptions = words.NewSet("except, unless, but, beyond, besides")
)

// scopePaths lists the paths and globs under a label of a handoff's scope.
func scopePaths(lines []*line, labels words.Set) (paths []string, prose bool) {
	texts, _ := entries(lines, labels)
	// What has an exception cannot be held to, and a guess would block a pull request wrongly.
	plain := slices.DeleteFunc(texts, hasException)
	paths, prose = listedPaths(plain, lines)
	return paths, prose || len(plain) < len(texts)
}

func hasException(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if !strings.ContainsAny(word, "/*") && exceptions.Has(strings.ToLower(strings.Trim(word, "(,"))) {
			return true
		}
	}
	return strings.Contains(text, "other than") || strings.Contains(text, "apart from")
}

// listedPaths reads lists of paths, each of which may have a remark after it. A path within prose is not listed.
func listedPaths(texts []string, lines []*line) (paths []string, prose bool) {
	inCode := map[string]bool{}
	for _, l := range lines {
		for _, code := range l.Code {
			inCode[code] = true
		}
	}
	isPath := func(word string) bool {
		p := cleanPath(word)
		acronyms := p == strings.ToUpper(p) && !strings.ContainsAny(p, ".*") && !strings.HasSuffix(p, "/") && !slices.Contains(bareFiles, p) // CI/CD
		isName := inCode[word] && !strings.Contains(word, "(") || strings.HasPrefix(p, ".") && len(p) > 2 || strings.Contains(p, "*")
		return !acronyms && (isFile(p, true) || isName && hasPathShape(p))
	}
	for _, text := range texts {
		for _, item := range listItems(text) {
			switch names := strings.Fields(item); {
			case inCode[item] && strings.ContainsAny(item, "/.") && len(names) > 1:
				paths = append(paths, keep(item))
			case slices.ContainsFunc(names, func(name string) bool { return !isPath(name) }):
				prose = true
			default:
				for _, name := range names {
					paths = append(paths, keep(cleanPath(name)))
				}
			}
		}
	}
	return unique(paths), prose
}

var (
	// pathRemark is what follows a path: text in brackets, or all after a dash, a colon or a cell's edge.
	pathRemark = regexp.MustCompile(` \([^)]*\)?|( [—–#|-]+ |—|: ).*`)
	listItem   = regexp.MustCompile(`(\{[^}]*\}|[^,;])+`)
	listJoints = strings.NewReplacer(" and ", ",", " → ", ",", " -> ", ",")
	lineRanges = regexp.MustCompile(`^[L\d –-]+$`)
)

func listItems(text string) []string {
	if !strings.ContainsAny(text, " ,;") && !strings.Contains(text, "—") {
		return []string{text}
	}
	if verb := pathLeadIn.FindString(text); strings.HasSuffix(verb, ": ") {
		text = text[len(verb):]
	}
	var items []string
	for _, item := range listItem.FindAllString(listJoints.Replace(pathRemark.ReplaceAllString(text, "")), -1) {
		if item = strings.TrimSpace(item); item != "" && !lineRanges.MatchString(item) {
			items = append(items, item[len(pathLeadIn.FindString(item)):])
		}
	}
	return items
}
