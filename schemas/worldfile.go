package schemas

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hiroba/hiroba/schemas/geom"
)

//go:embed lobby.yaml
var lobby []byte

// Lobby returns the world that is served when no other is named.
func Lobby() World { return must(ReadWorld("lobby.yaml", lobby)) }

// FileError says where a world file is wrong, and what would be right.
type FileError struct {
	File    string
	Line    int
	Problem string
}

func (e *FileError) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Problem) }

// ReadWorlds reads world files, and those directly inside any folder among the paths. It reports
// every file that is wrong.
func ReadWorlds(paths ...string) ([]World, error) {
	files, err := worldFiles(paths)
	problems := []error{err}
	var worlds []World
	definedIn := map[string]string{}
	for _, file := range files {
		world, err := readWorldFile(file)
		if other, taken := definedIn[world.ID]; err == nil && taken {
			err = fmt.Errorf("%s and %s both define the world %q; give one of them another id", other, file, world.ID)
		}
		if problems = append(problems, err); err == nil {
			worlds, definedIn[world.ID] = append(worlds, world), file
		}
	}
	return worlds, errors.Join(problems...)
}

func readWorldFile(file string) (World, error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return World{}, fmt.Errorf("%s: there is no such world file or folder", file)
	}
	if err != nil {
		return World{}, err
	}
	return ReadWorld(file, data)
}

func worldFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		// Editors and Kubernetes keep files of their own under names that start with a dot.
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
			return entry.Name()[0] == '.' || !slices.Contains([]string{".yaml", ".yml", ".json"}, extension(entry.Name()))
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s: the folder has no .yaml, .yml or .json file", path)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, nil
}

func extension(filename string) string { return strings.ToLower(filepath.Ext(filename)) }

// ReadWorld reads a world file in YAML or JSON and fills in its defaults. The error is a *FileError.
func ReadWorld(filename string, data []byte) (World, error) {
	world, problem := readWorld(data, extension(filename) == ".json")
	if problem != nil {
		problem.File = filename
		return World{}, problem
	}
	return world, nil
}

// document is a world file as JSON, with the way back to its lines.
type document struct {
	text   []byte
	lineOf func(jsontext.Pointer) int
}

func readWorld(data []byte, isJSON bool) (World, *FileError) {
	data, problem := asUTF8(data)
	if problem != nil {
		return World{}, problem
	}
	read := readYAML
	if isJSON || jsontext.Value(data).IsValid() {
		read = readJSON
	}
	file, problem := read(data)
	if problem != nil {
		return World{}, problem
	}
	world, err := decodeWorld(file.text)
	if err != nil {
		wrong, _ := errors.AsType[*fault](err)
		return World{}, &FileError{Line: file.lineOf(cmp.Or(wrong, &fault{}).at), Problem: err.Error()}
	}
	return world, nil
}

func asUTF8(data []byte) ([]byte, *FileError) {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Neither transformer can fail.
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, &FileError{Line: number, Problem: "This line is not UTF-8 text; save the file as UTF-8."}
		}
	}
	return data, nil
}

func readJSON(data []byte) (document, *FileError) {
	lineAt := func(offset int64) int { return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")) }
	checked := jsontext.Value(bytes.Clone(data))
	if err := checked.Compact(jsontext.AllowDuplicateNames(false), jsontext.AllowInvalidUTF8(false)); err != nil {
		syntax, _ := errors.AsType[*jsontext.SyntacticError](err)
		line := lineAt(cmp.Or(syntax, &jsontext.SyntacticError{}).ByteOffset)
		return document{}, &FileError{Line: line, Problem: "This is not valid JSON: " + syntaxProblem(err) + "."}
	}
	return document{text: data, lineOf: func(at jsontext.Pointer) int { return lineAt(offsetOf(at, data)) }}, nil
}

// offsetOf finds a field in valid JSON or, if it is missing, the nearest thing around it.
func offsetOf(at jsontext.Pointer, text []byte) (offset int64) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for deepest := -1; ; {
		if _, err := decoder.ReadToken(); err != nil {
			return offset
		}
		if here := decoder.StackPointer(); len(here) > deepest && here.Contains(at) {
			offset, deepest = decoder.InputOffset(), len(here)
		}
	}
}

// worldFile is a World as it is written, in which a region is either whole or absent.
type worldFile struct {
	// Schema lets editors find the JSON Schema.
	Schema string `json:"$schema"`
	World
	Bounds *region `json:"bounds"`
	Spawn  *region `json:"spawn"`
}

type region struct {
	Min *geom.Vec3 `json:"min"`
	Max *geom.Vec3 `json:"max"`
}

func (r *region) or(field string, fallback geom.Box) (geom.Box, error) {
	if r == nil {
		return fallback, nil
	}
	if r.Min == nil || r.Max == nil {
		return fallback, faultAt(field, "needs both min and max")
	}
	return geom.Box{Min: *r.Min, Max: *r.Max}, nil
}

func decodeWorld(text []byte) (World, error) {
	// Decoding would quietly clamp a number that is too large for a property.
	if err := inspect(text, 2*MaxNesting); err != nil {
		return World{}, err
	}
	file := worldFile{World: World{Settings: DefaultSettings()}}
	if err := decode(text, &file, strict); err != nil {
		return World{}, err
	}
	world := file.World
	var boundsErr, spawnErr error
	world.Bounds, boundsErr = file.Bounds.or("bounds", world.Bounds)
	world.Spawn, spawnErr = file.Spawn.or("spawn", spawnInside(world.Bounds))
	for i := range world.Entities {
		world.Entities[i].dropNullProps()
	}
	return world, cmp.Or(boundsErr, spawnErr, world.Validate())
}

// spawnInside is the default spawn area, on the floor of the bounds and as near the origin as they allow.
func spawnInside(bounds geom.Box) geom.Box {
	centre, usual := bounds.Clamp(geom.Vec3{0, bounds.Min[1], 0}), DefaultSettings().Spawn
	return geom.Box{Min: bounds.Clamp(centre.Add(usual.Min)), Max: bounds.Clamp(centre.Add(usual.Max))}
}
