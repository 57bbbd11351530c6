"""HL7 v2. The patients are invented."""

import pytest

from tests.tables.makers import attached, encoded, message, obr, obx, pdf, shown, txa


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        ([obx("No evidence of"), obx("edema."), obx(""), obx("Clear.")], "No evidence of\nedema.\n\nClear."),
        ([obx("Hazy."), obx("Mass.", "&IMP"), obx("Edema.", "&IMP")], "Hazy.\nIMPRESSION: Mass.\nEdema."),
        ([obx("Cough.", "H^History"), obx("Mass.")], "HISTORY: Cough.\nFINDINGS: Mass."),
        ([obx("A\\.br\\B~C \\T\\ \\H\\D\\N\\\\X0D0A\\E", kind="FT")], "A\nB\nC & D\nE"),
        ([obx("PA\\LAT & mass, 2^3.")], "PA\\LAT & mass, 2^3."),
        ([obx("A\\.sp999999999\\B")], "A\nB"),
        ([obx("No evidence of\nedema.")], "No evidence of\nedema."),
        ([obx("Clear.", status="D"), obx("Mass."), "NTE|1||Edema."], "Mass.\nEdema."),
        ([obx("^text^plain^Base64^" + attached("Mass.")["data"], kind="ED")], "Mass."),
        ([obx("^AP^PDF^Base64^JVBERg==", kind="ED")], None),
        ([obx("No mass."), obx(f"^AP^PDF^Base64^{encoded(pdf(shown('No mass.')))}", "P", "ED")], "No mass."),
        ([obx(f"^TEXT^^Base64^{part}", kind="ED") for part in ("Tm8gbW", "Fzcy4=")], "No mass."),
        ([obx("Nodule.", status="W"), "NTE|1||Mass.", obx("Clear.")], "Clear."),
        (
            [obx("7.2", "AO^Aorta", "NM", unit="cm^centimetre^UCUM", flag="HH")],
            "Aorta: 7.2 cm, flagged abnormal.",
        ),
        ([obx("N", "1^Pneumothorax", "ID", flag="N")], "Pneumothorax: No."),
        ([obx("Clear.", "71046^XR CHEST"), obx("1.2.3", "1^DICOM Study", "HD")], "Clear."),
        ([obx("Clear.", flag="A")], "Clear.\nFlagged abnormal."),
        ([obx("5 \\XC3\\\\X97\\ 6 mm, 30\\XB0\\.")], "5 × 6 mm, 30°."),
        ([obx("Clear."), "ZDS|1.2.3^RIS^Application^DICOM"], "Clear."),
        ([obx("Clear.|There is a large mass.")], None),
        ([obx("Clear."), "  " + obx("Mass."), f"\x1b[32m{obx('Edema.')}\x1b[0m"], "Clear.\nMass.\nEdema."),
        ([obx("Clear."), obx("Large mass.").lower()], None),
        ([obx("Clear."), "There is a large mass."], None),
    ],
)
def test_hl7_text(texts, caplog, segments, text):
    assert texts("a.hl7", message(obr(), *segments) + message(obr(), obx("Clear."))) == [text, "Clear."]
    assert not caplog.text


@pytest.mark.parametrize("line_end", ["\r", "\n", "\r\n"])
def test_hl7_batches_orders_and_status(read, line_end):
    content = "".join([
        "FHS|^~\\&|\rBHS|^~\\&|\r",
        "\x0b" + message(obr("P"), obx("A."), obr("C"), obx("B.")) + "\x1c\r",
        message(kind="ADT^A01"),
        "MSH|\r",
        message(obr(""), obx("C.", status="W")),
        "BTS|3\rFTS|1",
    ])  # fmt: skip
    reports = read("a.txt", content.replace("\r", line_end))
    assert [(report.text, report.status, report.failed) for report in reports] == [
        ("A.", "preliminary", False),
        ("B.", "corrected", False),
        ("", "", True),
        ("C.", "entered-in-error", False),
    ]
    assert reports[0].identifiers == ["HOPE LONG", "778899", "ACC42"]


def test_hl7_with_other_separators(texts):
    content = message(obr(), obx("A \\S\\ B~Mass.")).translate(str.maketrans("|^~\\", "#!*$"))
    assert texts("a.hl7", content) == ["A ! B\nMass."]


def test_status_reaches_the_output_even_after_a_table(run, write):
    write("a.csv", "text\nThe lungs are clear.")
    write("b.hl7", message(obr("P"), obx("Hope has a pneumothorax.")))
    outcome = run("a.csv", "b.hl7", "--mentions", "m.csv")
    assert [row["status"] for row in outcome.rows()] == ["", "preliminary"]
    assert outcome.rows("m.csv")[-1]["status"] == "preliminary"
    assert "1 preliminary" in outcome.said


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (message(obr("A"), obx("Mass.")), "partial"),
        (message(obr(""), obx("Mass.", status="A")), "amended"),
        (message(obr(""), obx("Mass."), obx("", status="X")), "final"),
        (message(obr(""), obx("Mass.", status="C"), obx("Edema.", status="P")), "preliminary"),
        (message(obr("X")), "cancelled"),
        (message(obr(), txa("DI"), obx("Mass."), kind="MDM^T02"), "preliminary"),
        (message(obr(), txa("AU", "OB"), obx("Mass."), kind="MDM^T04"), "superseded"),
        (message(txa(), kind="MDM^T11"), "cancelled"),
    ],
)
def test_each_status_field_has_its_own_table(read, content, status):
    (report,) = read("a.hl7", content)
    assert (report.status, report.failed) == (status, False)


def test_each_message_has_its_own_character_set(texts):
    sets = {"8859/2": "iso8859-2", "UNICODE UTF-8": "utf-8", "8859/15": "iso8859-15"}
    content = b"".join(message(obr(), obx("Dr. Žák."), charset=name).encode(sets[name]) for name in sets)
    assert texts("a.hl7", content) == ["Dr. Žák."] * 3
    assert texts("a.hl7", message(obr(), obx("Dr. Žák.")).encode("utf-16")) == ["Dr. Žák."]


def test_comments_and_log_times_are_no_messages(texts):
    one = message(obr(), obx("Mass."))
    assert texts("a.txt", f"Export of 1 March\n{one}\n12:00:01 received {one}") == ["Mass.", "Mass."]


def test_a_continuation_may_come_after_other_messages(texts):
    parts = [
        message(obr(), obx("Clear."), "DSC|K"),
        message(obr(), obx("Edema.")),
        message(obx("Mass."), continues="K"),
    ]
    assert texts("a.hl7", "".join(parts)) == ["Edema.", "Clear.\nMass."]


def test_everyone_is_told_to_redaction_and_no_other_patient(read):
    second = (
        "PID|2||5501234||Quillon412^Marta|Frost|19600102|F|||4 Larch Row^^Tellby^CT^06001||^^^^^555^0100142"
    )
    staff = ["NK1|1|Winter^Page", "PV1|1|O|||||12^Young^Will", obr() + "|" * 7 + "77&Stone&Grant"]
    one, two = read("a.hl7", message(obr(), obx("Clear."), second, *staff, obx("Mass.")))
    assert one.identifiers == ["HOPE LONG", "778899", "ACC42"]
    assert set(two.identifiers) == {
        "Quillon412", "Marta Quillon", "Frost", "5501234", "19600102", "4 Larch Row", "Tellby", "06001",
        "5550100142", "0100142", "Page Winter", "Will Young", "ACC42", "Grant Stone",
    }  # fmt: skip


def test_an_order_may_come_before_its_control_segment(texts):
    assert texts("a.hl7", message(*[obr(), "ORC|RE", obx("Mass.")] * 2, kind="OUL^R22")) == ["Mass."] * 2


def test_the_reason_for_the_exam_is_its_indication(texts):
    assert texts("a.hl7", message(obr() + "||||||R05^Cough^I10", obx("Clear."))) == [
        "Clear.\n\nINDICATION: Cough."
    ]
