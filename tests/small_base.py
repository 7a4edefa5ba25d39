"""A small invented knowledge base, as a table."""

TABLE = """id,name,aliases,types,parents,ingredients,xrefs,definition
X:pain,Pain,ache,T184,,,,
X:knee,Knee pain,gonalgia,T184,X:pain,,,
X:dm,Diabetes mellitus,diabetes,T047,,,UMLS:C9000001|MESH:D900001,A disorder of blood sugar.
X:dm1,Type 1 diabetes mellitus,type 1 diabetes,T047,X:dm,,,
X:hyperk,Hyperkalemia,,T047,,,,
X:htn,Hypertension,HTN,T047,,,,
X:phtn,Pulmonary hypertension,,T047,,,,
X:dysphagia,Dysphagia,,T184,,,,
X:erneg,ER- tumor,,T191,,,,
X:hotn,Hypotension,,T047,,,,
X:hl,Hodgkin lymphoma,,T191,,,,
X:isch,Ischemic cardiomyopathy,,T047,,,,
X:pna,Pneumonia,,T047,,,,
X:anemia,Anemia,,T047,,,,
X:heartburn,Heartburn,,T184,,,,
X:lr,Left to right shunt,,T047,,,,
X:mitral,Mitral stenosis,MS,T047,,,,Narrowing of a valve that causes a murmur.
X:sclerosis,Multiple sclerosis,MS,T047,,,,Demyelination of the brain with relapses.
X:statin,Statins,,T121,,,MESH:D900002,
X:ator,Atorvastatin,Lipitor,T121,X:statin,,,
X:amlo,Amlodipine,,T121,,,,
X:combo,Amlodipine and atorvastatin,Caduet,T121,,X:amlo|X:ator,,
X:infusion,Infusion,,T061,,,,
X:potassium,Potassium,,T196,,,,
X:k,Potassium measurement,potassium,T059,,,,
"""
