import clingo.ast
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbio import asp
from symbio.errors import InputError


@given(st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])))
def test_quoted_text_stays_text(text):
    (_, fact) = asp.parse(f"p({asp.quote(text)}).", "a.lp")
    assert clingo.parse_term(str(fact)[:-1]).arguments[0].string == text


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ('a.\n#include "other.lp".', "a.lp:2:1: #include is not allowed"),
        ("#script (python)\nprint(1)\n#end.", "a.lp:1:1: #script is not allowed"),
        ('a("%"). #include "x".', "a.lp:1:9: #include"),
        ("a(é).", "a.lp:1:3: the character 'é'"),
        ("a(“b”).", "a.lp:1:3: the character '“'"),
        ("a(2147483648).", "a.lp:1:3: this integer"),
        ('a("b).', "a.lp:1:3: this string is not closed"),
        ("a. %* b", "a.lp:1:4: this comment is never closed"),
        ("%* one\ntwo *% a b.", "a.lp:2:10: syntax error"),
        ("a" + "(" * 101 + ")" * 101 + ".", "nested more than 100"),
    ],
)
def test_refusals_name_the_place(program, message):
    with pytest.raises(InputError) as refusal:
        asp.parse(program, "a.lp")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "program",
    ['% é #include "x".\na.', "%* a %* é *% #script *% b.", "%* % *%\n a. *% b.", 'a("#include é", 2147483647).'],
)
def test_comments_and_strings_mean_what_they_mean_to_clingo(program):
    plain = []
    clingo.ast.parse_string(program, plain.append)
    expected = [str(statement) for statement in plain if statement.ast_type != clingo.ast.ASTType.Comment]
    assert [str(statement) for statement in asp.parse(program, "a.lp")] == expected
