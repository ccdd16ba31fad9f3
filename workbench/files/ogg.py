"""What FFmpeg does not notice about an Ogg file, which states no length: that its last page is missing."""

from io import BufferedReader

_PAGE_START = b"OggS\0"
_HEADER_BYTES = 27
_LONGEST_PAGE = _HEADER_BYTES + 255 * 256
_LAST_PAGE_FLAG = 4


def is_cut_off_ogg(file: BufferedReader, size: int) -> bool:
    if not file.peek(len(_PAGE_START)).startswith(_PAGE_START):
        return False
    file.seek(max(size - _LONGEST_PAGE, 0))
    tail = file.read()
    file.seek(0)
    page = tail[tail.rfind(_PAGE_START) :]
    if len(page) < _HEADER_BYTES:
        return True
    body_start = _HEADER_BYTES + page[_HEADER_BYTES - 1]
    whole = len(page) >= body_start + sum(page[_HEADER_BYTES:body_start])
    return not (whole and page[len(_PAGE_START)] & _LAST_PAGE_FLAG)
