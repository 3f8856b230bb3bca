"""What a terminal sends, as the keys that it stands for."""

import pytest
from textual import events

from tui.terminal.key_reader import KeyReader


def names(found):
    def name(event):
        if isinstance(event, events.Key):
            return event.key
        return f"paste {event.text}" if isinstance(event, events.Paste) else "answer"

    return list(map(name, found))


SENT = {
    "\x1b[A\x1bOB\x1b[Z\x1b[6~\x1b[[A": ["up", "down", "shift+tab", "pagedown", "f1"],
    "\x1bOM\x1bOk": ["enter", "+"],
    "aT 迷\r\t\x7f\x0c": ["a", "T", "space", "迷", "enter", "tab", "backspace", "ctrl+l"],
    "\x1b[12;40R": ["answer"],
    "\x1b[200~q\x1b[A3\x1b[201~": ["paste q\x1b[A3"],
    "\x1b\x1b[A": ["escape", "up"],
    "\x1b[27;2;13~": [],  # shift+enter in xterm
    "\x1b[13;2u": [],  # and in others
    "\x1b[2;2~": [],  # shift+insert
    "\x1b[2$": [],  # and in rxvt
    "\x1b[1;3D": [],  # alt+left
    "\x1bO5Q": [],
    "\x1b[I\x1b[<0;5;5M\x1b[?2048;2$y\x1b[48;0;0;0;0t": [],
    "\x1b[?" + "64;" * 30 + "1c": [],
}


@pytest.mark.parametrize("sent", SENT, ids=ascii)
def test_a_sequence_is_one_key_or_nothing_however_it_is_split(sent):
    text = f"{sent}t"
    for cut in range(len(text)):
        reader = KeyReader()
        assert names(reader.read(text[:cut]) + reader.read(text[cut:])) == [*SENT[sent], "t"]


def test_a_report_that_holds_text_is_nothing():
    assert names(KeyReader().read("\x1b]11;rgb:1e/1e/1e\x07\x1bP>|tmux 3.3\x1b\\t")) == ["t"]


def test_escape_and_the_next_key_are_both_heard():
    for key in set(map(chr, range(128))) - set("\x1b[O"):
        assert names(KeyReader().read(f"\x1b{key}")) == ["escape", *names(KeyReader().read(key))]


@pytest.mark.parametrize("after", ["", "[", "O"])
def test_a_pause_tells_escape_from_the_start_of_a_sequence(after):
    reader = KeyReader()
    assert not reader.read(f"\x1b{after}") and reader.is_unsure
    assert names(reader.after_a_pause() + reader.read("A")) == ["escape", *after, "A"]


@pytest.mark.parametrize(
    ("first", "rest", "heard"),
    [("\x1b[27;", "2;13~", []), ("\x1b[200~3\x1b", "[201~", ["paste 3"])],
    ids=ascii,
)
def test_a_link_that_stalls_in_mid_sequence_types_nothing(first, rest, heard):
    reader = KeyReader()
    assert names(reader.read(first) + reader.after_a_pause() + reader.read(rest)) == heard


def test_the_linux_consoles_shift_tab(monkeypatch):
    monkeypatch.setenv("TERM", "linux")
    assert names(KeyReader().read("\x1b\t")) == ["shift+tab"]
