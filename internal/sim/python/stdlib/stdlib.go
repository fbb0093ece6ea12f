// Package stdlib holds the modules that only compute: decoders, json, re, math
// and the like.
package stdlib

import (
	"slices"
	"strings"

	"antlion/internal/sim/aliases"
	"antlion/internal/sim/python"
)

var modules = aliases.Expand(map[string]func(*python.Interp, *python.Module){
	"abc": fillABC, "base64": fillBase64, "binascii": fillBinascii, "bisect": fillBisect, "bz2": fillBZ2,
	"codecs _codecs": fillCodecs, "collections": fillCollections, "contextlib": fillContextlib, "copy": fillCopy,
	"dataclasses": fillDataclasses, "datetime": fillDatetime, "difflib": fillDifflib, "enum": fillEnum,
	"functools": fillFunctools, "gzip": fillGzip, "hashlib": fillHashlib, "heapq": fillHeapq, "hmac": fillHMAC,
	"html": fillHTML, "itertools": fillItertools,
	"jinja2 jinja2.environment jinja2.sandbox jinja2.nativetypes jinja2.exceptions": fillJinja,
	"jinja2.utils": fillJinjaUtils, "json": fillJSON, "json.decoder": fillJSONDecoder, "mako": fillMako,
	"mako.template": fillMakoTemplate, "marshal": fillMarshal, "math": fillMath,
	"pickle _pickle cPickle dill cloudpickle": fillPickle, "random": fillRandom, "re": fillRe, "secrets": fillSecrets,
	"shlex": fillShlex, "statistics": fillStatistics, "string": fillString, "struct": fillStruct,
	"textwrap": fillTextwrap, "time": fillTime, "typing": fillTyping, "unicodedata": fillUnicodedata,
	"urllib.parse": fillURLParse, "uuid": fillUUID, "yaml": fillYAML, "zlib": fillZlib,
})

// nativeModules count as written in C, so their functions have no __globals__.
// codecs and hashlib set Python themselves for their last few functions.
var nativeModules = strings.Fields(`binascii bisect codecs _codecs datetime hashlib heapq itertools json.decoder mako
	mako.template marshal math pickle _pickle cPickle dill cloudpickle struct time unicodedata zlib`)

// Other classes get their methods where they are declared. Most of these have methods that refer back to
// their class, which Go does not allow there.
func init() {
	defineCounter()
	defineDeque()
	defineDate()
	defineTimedelta()
	defineEnum()
	defineRe()
	defineMatch()
	defineJinja()
	defineTemplateType(makoTemplateType, renderMako)
}

// partialType returns a class that models only some of the real one's attributes.
func partialType(name string) *python.Type {
	t := python.NewType(name, python.ObjectType)
	t.Partial = true
	return t
}

// Load returns a new instance of the named module, or nil if it is not one of these.
func Load(in *python.Interp, name string) *python.Module {
	fill := modules[name]
	if fill == nil {
		return nil
	}
	m := python.NewModule(name)
	m.Python = !slices.Contains(nativeModules, name)
	fill(in, m)
	return m
}
