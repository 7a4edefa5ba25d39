"""The headings that `kie_sections` knows. Case, spacing and punctuation do not matter."""

_SECTIONS = {
    "chief_complaint": """chief complaint, chief complaints, cc, presenting complaint, pc,
        reason for visit, reason for admission, reason for consultation, reason for consult,
        reason for referral""",
    "present_illness": """history of present illness, history of the present illness, hpi, hpc,
        present illness, history of presenting complaint, history, hx, brief history, subjective,
        interval history, clinical history, case report, case presentation""",
    "medical_history": """past medical history, medical history, pmh, pmhx, pmedhx, past history,
        past medical hx, past psychiatric history, psychiatric history, comorbidities,
        past medical and surgical history, birth history, obstetric history, background""",
    "surgical_history": """past surgical history, surgical history, psh, pshx, past surgeries,
        prior surgeries, previous surgeries, past surgical hx, surgical hx""",
    "family_history": """family history, family hx, fam hx, famhx, fhx, fh, fmh, fmhx, f hx,
        family medical history, family psychiatric history, family health history, family""",
    "social_history": """social history, social hx, soc hx, shx, sh, social, personal history,
        habits, substance use history, occupational history, work history""",
    "family_and_social_history": """family and social history, social and family history,
        family social history, social family history, shx fhx, fhx shx, fh sh, sh fh""",
    "allergies": """allergies, allergy, drug allergies, medication allergies, known allergies,
        allergies to medications, allergies to medicines, allergies adverse drug reactions,
        allergies and adverse reactions, adverse drug reactions, allergies and intolerances,
        allergies intolerances, intolerances, allergy list, allergic to, allergies adrs, adrs,
        allergy history, drug allergy history, drug allergy, food allergies, allergies reactions,
        allergies adverse reactions, allergies adverse reactions alerts, adverse reactions,
        allergies and adverse drug reactions, allergies and alerts, allergies sensitivities,
        active allergies, medication intolerances""",
    "medications": """medications, medication, meds, current medications, current meds, medicines,
        home medications, home meds, medications at home, medications on admission,
        admission medications, discharge medications, medications on discharge, discharge meds,
        outpatient medications, active medications, medication list, medication history,
        prescriptions, drug history, dhx, current medication, new medications, start taking,
        start taking medications, continue taking, continue taking medications,
        continue medications, continued medications, take medications, changed medications,
        continue medications which have not changed, continue medications which have changed,
        outpatient prescriptions, current outpatient medications, change how you take medications,
        medication changes""",
    "stopped_medications": """discontinued, stopped, past medications, previous medications,
        prior medications, no longer taking, do not take, do not take medications""",
    "immunizations": "immunizations, immunisations, vaccinations",
    "review_of_systems": "review of systems, ros, systems review, review of symptoms",
    "vital_signs": "vital signs, vitals, vitals reviewed, obs, observations",
    "physical_exam": """physical examination, physical exam, exam, examination, pe, o e, objective,
        on examination, mental status examination, mental status exam, mse, discharge exam,
        neurological examination, neurological exam, neurologic exam, admission exam""",
    "results": """results, laboratory data, labs, laboratory, laboratory studies, lab results,
        laboratory results, pertinent results, test results, diagnostic data, diagnostic studies,
        studies, investigations, imaging, radiology, pathology, microbiology, data""",
    "indication": """indication, indications, reason for exam, reason for examination,
        clinical indication, indications for procedure, indication for procedure,
        indications for surgery, indication for surgery, indications for operation""",
    "comparison": "comparison, comparisons",
    "findings": """findings, interpretation, operative findings, intraoperative findings,
        gross findings, gross description, microscopic description""",
    "procedure": """procedure, procedures, procedure performed, procedures performed, operation,
        operations, operation performed, operative procedure, title of operation, technique,
        description of procedure, description of the procedure, description of operation,
        procedure in detail, procedure details, details of procedure, procedure note,
        major surgical or invasive procedure""",
    "anesthesia": "anesthesia, anaesthesia",
    "complications": "complications",
    "diagnoses": """diagnosis, diagnoses, dx, problems, problem list, active problems,
        preoperative diagnosis, preoperative diagnoses, postoperative diagnosis,
        postoperative diagnoses, admission diagnosis, admission diagnoses, admitting diagnosis,
        discharge diagnosis, discharge diagnoses, final diagnosis, final diagnoses,
        principal diagnosis, primary diagnosis, secondary diagnosis, secondary diagnoses""",
    "differential_diagnosis": "differential diagnosis, differential diagnoses, differential, ddx",
    "hospital_course": """hospital course, brief hospital course, course, ed course,
        emergency department course, clinical course""",
    "assessment": """assessment, impression, impressions, imp, conclusion, conclusions, summary,
        clinical impression, discussion, medical decision making, mdm, formulation""",
    "assessment_and_plan": """assessment and plan, assessment plan, a p, a and p,
        impression and plan, impression plan""",
    "plan": "plan, plans, treatment plan, recommendation, recommendations, recs",
    "disposition": """disposition, dispo, discharge disposition, condition, discharge condition,
        condition on discharge, condition at discharge""",
    "instructions": """instructions, discharge instructions, patient instructions, follow up,
        followup, followup instructions, follow up instructions""",
}
SECTION_HEADINGS = {name: headings.split(",") for name, headings in _SECTIONS.items()}

_BODY_SYSTEMS = """general, gen, general appearance, constitutional, heent, hent, head, eyes, ears,
    nose, mouth, throat, ent, neck, chest, lungs, respiratory, resp, pulmonary, pulm, heart, cv,
    cvs, cardiac, cardiovascular, vascular, breast, breasts, abdomen, abd, abdominal, gi, gu,
    gastrointestinal, genitourinary, genitalia, pelvic, pelvis, rectal, back, spine, extremities,
    ext, musculoskeletal, msk, skin, integumentary, dermatologic, lymphatic, lymph nodes, neuro,
    neurologic, neurological, cns, mental status, cranial nerves, cn, motor, sensory, reflexes,
    coordination, gait, psych, psychiatric, endocrine, hematologic""".split(",")
RELATIVES = """mother father mom mum dad parent parents brother brothers sister sisters sibling
    siblings son sons daughter daughters children aunt aunts uncle uncles cousin cousins niece
    nephew grandmother grandfather grandparents maternal paternal mgm mgf pgm pgf relative
    relatives relation relationship""".split()
_REMARKS = "comment comments note notes onset yes".split()

# Sections whose findings are not the patient's current ones, each with the words that mark a line
# as one of its items.
ITEM_WORDS = {
    "family_history": frozenset([*RELATIVES, *_REMARKS, "deceased"]),
    "allergies": frozenset(
        [
            *_REMARKS,
            *"""allergen allergens agent substance drug drugs food foods environmental reaction
            reactions severity criticality other hives rash anaphylaxis angioedema itching
            urticaria swelling""".split(),
        ]
    ),
    "stopped_medications": frozenset([*_REMARKS, *"reason dose drug route known sig".split()]),
}
GUARDED = tuple(ITEM_WORDS)

# Headings that also label one part of a listed item.
ITEM_FIELDS = ("medication", "indication", "condition", "diagnosis")

# Labels that look like headings but divide a section, instead of ending it.
SUBHEADINGS = {
    "review_of_systems": _BODY_SYSTEMS,
    "physical_exam": _BODY_SYSTEMS,
    "findings": _BODY_SYSTEMS,
    "family_history": [
        *ITEM_WORDS["family_history"],
        *"positive for, negative for, condition, diagnosis, dx, problems, history".split(","),
        *("medical history", "status"),
    ],
    "allergies": ["status", "date", *ITEM_WORDS["allergies"], "medication", "medications"],
    "stopped_medications": [*ITEM_WORDS["stopped_medications"], "medication", "indication"],
}
