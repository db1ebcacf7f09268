import pytest

from nmt_keras_ol.markup.accelerators import Accelerator, find_accelerator


@pytest.mark.parametrize(
    ("label", "place"),
    [
        ("Cl&ose the window", 2),
        ("Pr_int the page", 2),
        ("E&xit", 1),
        ("Save _As...", 5),
        ("&OK", 0),
    ],
)
def test_the_sign_of_a_label_is_found(label, place):
    assert find_accelerator(label, "EN-us") == Accelerator(*label[place : place + 2])


@pytest.mark.parametrize(
    "text",
    [
        *("R&D", "AT&T phones", "Q&A", "Salt & pepper", "Fish &amp; chips", "Save && exit"),
        *(
            "Enter user_name",
            "MAX_SIZE",
            "File_name",
            "the _private part",
            "_id",
            "_b_",
            "Open my_file.txt",
            "See a.org/?a&b",
        ),
        "The field _name is private.",
    ],
)
def test_other_signs_are_text(text):
    assert find_accelerator(text, "en") is None


@pytest.mark.parametrize(
    ("key", "plain", "marked"),
    [
        ("f", "Enfin, fermer", "Enfin, &fermer"),
        ("i", "Quitter", "Qu&itter"),
        ("o", "Ouvrir R&D", "&Ouvrir R&D"),
        ("x", "Éditer", "É&diter"),
        ("b", "<b>Gras</b>", "<b>&Gras</b>"),
        ("o", "Закрыть", "&Закрыть"),
        ("o", "開く...", "開く(&O)..."),
    ],
)
def test_a_translation_gets_one_sign(key, plain, marked):
    accelerator = Accelerator("&", key)
    assert accelerator.put_into(plain) == accelerator.put_into(marked) == marked
    assert accelerator.removed_from(marked) == plain
