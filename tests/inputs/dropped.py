def dropped(dataset):
    return {part.words: part.rows for part in dataset.dropped if part.reason != "not data"}
