"""Which of a user's text pdflatex can print with no package loaded."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator

PRINTABLE = frozenset(
    "".join(map(chr, range(32, 127)))
    + "¡¢£¤¥¦§¨©ª¬®¯°±²³´µ¶·¹º¼½¾¿×÷"
    + "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    + "ĀāĂăĆćĈĉĊċČčĎďĒēĔĕĖėĚěĜĝĞğĠġĢģĤĥĨĩĪīĬĭİıĴĵĶķĹĺĻļĽľŁłŃńŅņŇňŌōŎŏŐőŒœŔŕŖŗŘř"
    + "ŚśŜŝŞşŠšŢţŤťŨũŪūŬŭŮůŰűŴŵŶŷŸŹźŻżŽž"
    + "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩαβγδεζηθικλμνξοπρςστυφχψωϑϕϖϱϵ"
    + "‐‒–—‖‘’“”†‡•…‰′″€℃ℓ№™⁰ⁱ⁴⁵⁶⁷⁸⁹⁺⁻ⁿ₀₁₂₃₄₅₆₇₈₉₊₋"
    + "←↑→↓↔↕↖↗↘↙↦⇐⇑⇒⇓⇔⟵⟶∀∂∃∆∇∈∉∏∑−∓∗∘∙√∝∞∠∣∥∧∨∩∪∫∼≃≅≈≠≡≤≥≪≫⊂⊃⊆⊇⊕⊖⊗⊙⊤⊥⋅⋆⋯△▽○◦⟨⟩"
)


def _printable(given: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", given).split())
    for character in text:
        if character not in PRINTABLE:
            name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
            raise ValueError(f"pdflatex can't print {character!r} ({name}); write it another way")
    return text


Caption = Annotated[str, AfterValidator(_printable)]
"""Plain text for a table or a figure."""
