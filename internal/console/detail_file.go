package console

import (
	"antlion/internal/store/search"
	"antlion/internal/view"
)

func (r *request) fileInPath() (*search.FileRecord, error) {
	f, err := r.store.Search.File(r.Context(), r.PathValue("hash"))
	return f, ifMissing(err, "No file's hash starts with %.80q.", r.PathValue("hash"))
}

func loadFileDetail(r *request) (view.FileDetail, error) {
	f, err := r.fileInPath()
	if err != nil {
		return view.FileDetail{}, err
	}
	writes, err := r.store.Search.FileWrites(r.Context(), f.Hash, maxDetailRows)
	if err != nil {
		return view.FileDetail{}, err
	}
	return view.NewFileDetail(f, writes), r.checkRawParam()
}

func downloadFile(r *request) (attachment, error) {
	f, err := r.fileInPath()
	if err != nil {
		return attachment{}, err
	}
	return inertDownload("file", f.Hash.String(), f.Data), nil
}
