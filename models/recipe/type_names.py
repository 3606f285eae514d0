"""The ways in which people name a type. The tables are model-written."""

import random

ONTONOTES = {
    "PERSON": "person", "NORP": "nationality or religious or political group", "FAC": "facility", "ORG": "organization",
    "GPE": "geopolitical entity", "LOC": "natural location", "PRODUCT": "product", "EVENT": "event",
    "WORK_OF_ART": "work of art", "LAW": "law", "LANGUAGE": "language", "DATE": "date", "TIME": "time",
    "PERCENT": "percent", "MONEY": "money", "QUANTITY": "quantity", "ORDINAL": "ordinal number", "CARDINAL": "cardinal number",
}  # fmt: skip


def table(text: str) -> dict[str, list[str]]:
    entries = (entry.strip().split(": ") for entry in text.replace("\n", ";").split(";") if entry.strip())
    joined: dict[str, list[str]] = {}
    for name, others in entries:
        joined.setdefault(name, []).extend(others.split(", "))
    return joined


SYNONYMS = table("""
person: people, per, human, individual, full name, personal name, named person, someone
organization: organisation, org, institution or company, organization or company, group or institution
organisation: organization, org; location: place, loc, geographic location, place name, where
geopolitical entity: gpe, country or city or state, country or city, political region, administrative area
nationality or religious or political group: norp, nationality or religion, national or religious or political affiliation
facility: fac, building or structure, infrastructure; natural location: geographic feature, natural feature, landform or region
work of art: title of a work, creative work, artistic work; law: legislation, legal document, statute, regulation
money: monetary value, amount of money, monetary amount, sum of money, currency amount, price or cost
percent: percentage, percentage value; quantity: measurement, measure, amount with unit; ordinal number: ordinal
cardinal number: cardinal, number, count, numeral; date: day or date, calendar date, date or period; time: time of day, clock time, hour
company: corporation, business, firm, enterprise; corporation: company, business, brand; country: nation, sovereign state
city: town or city, municipality; film: movie, motion picture, movie title, film title; song: track, song title
album: record album, album title; book: book title; musical artist: artist, singer or musician, recording artist, performer
band: music group, musical group; writer: author; actor: actress or actor, cast member, film star; director: filmmaker, film director
award: prize, honour; university: college or university; sports team: team, sports club; athlete: sportsperson, player
disease: illness, medical condition, disorder, diagnosis, health condition; chemical: chemical substance, drug or chemical, substance
medication or vaccine: drug, medication, medicine, pharmaceutical; gene or protein: gene, protein, gene product
cell: cell type, cell line; cancer: tumor, tumour type; organism: species, living thing; living thing: organism, animal or plant
anatomical structure: body part, anatomy; medical procedure: treatment, procedure, therapy; symptom: sign or symptom, complaint
email address: email, e-mail, mail address; phone number: phone, telephone number, telephone, mobile number, contact number
street address: address, postal address, home address; address: street address; zip code: postcode, postal code, zip
credit card number: credit card, card number; social security number: ssn; iban: bank account number, account number
ip address: ip; domain name: website, url, web address; url: link, web address; title or job title: job title, occupation, profession
profession: occupation, job, job title, role; identification number: id, id number, identifier; date or time: datetime, temporal expression
metric: metrics, evaluation metric, performance measure; dataset: corpus, data set, benchmark; task: research task, problem
field of study: field, discipline, subject area; academic journal: journal; conference: academic conference, scientific meeting
programming language: coding language, computer language; software application: application, app, software, program, software tool
software library: library, framework, package; operating system: os, platform; version number: version, release
user interface element: ui element, widget; file type: file format; error name: error, exception; device: hardware, gadget
restaurant name: restaurant, eatery; cuisine: type of food, food style, kind of cooking; dish: food, meal, menu item
amenity: feature or amenity, service offered; price: cost; hotel name: hotel, accommodation; genre: category, style
music genre: genre, musical style, kind of music; streaming service: service, music service; cinema: movie theater
weather condition: weather; point of interest: landmark, attraction; personal relation: relative, relationship, family member
color type: color, colour; food type: food; transport type: mode of transport, vehicle type; currency name: currency
house place: room; device type: device, appliance; business name: business, shop, store; app name: app; place name: place, location
contract party: party, contracting party, party to the agreement, signatory; governing law: jurisdiction, applicable law
agreement date: contract date, signing date; contract title: agreement name, document title; car: car model, automobile
human settlement: settlement, city or town; film or television work: movie or tv show, show or film; creative work: work, title
written work: publication, book or article; educational degree: degree, qualification; government agency: agency, public body
astronomical object: celestial body, planet or star; fictional character: character; television series: tv show, tv series
miscellaneous: misc, other, others, other entity, miscellaneous entity, other name, something else, unknown, none of the above
entity: named entity, proper noun, proper name, any entity, anything, thing, entities
date: day, when, deadline, point in time, time reference; duration: how long, time span, timeframe, elapsed time, interval
money: sum, amount paid, funds, dollar figure, expense; percentage: share, proportion, ratio; age: how old, years of age
person: who, participant, contact, named individual; city: urban area, locality, metropolis; country: homeland, state or nation
company: commercial entity, legal entity, trading name, corporate body; language: tongue, spoken language, dialect, native language
nationality: citizenship, ethnic origin, national identity; job title: line of work, vocation, post, vacancy, work role, career
drug: pill, prescription, remedy, active ingredient, therapeutic agent; disease: sickness, ailment, health problem, pathology
symptom: adverse reaction, clinical finding, physical complaint, adverse event; body part: organ or limb, anatomical site, body region
color: shade, hue, tint; food: something to eat, foodstuff, edible item, snack or meal; beverage: refreshment, something to drink
product: merchandise, goods, thing for sale, purchase, consumer good; brand: label, maker, trademark; price: how much, fee, charge
material: what it is made of, raw material; size: dimensions, fit; crime: wrongdoing, illegal act, felony; skill: ability, expertise, know-how
software: computer program, application, digital tool; website: site, online service, web platform; device: electronics, apparatus
film: feature film, picture; song: tune, single, piece of music; album: record, lp, music release; band: ensemble, musical act
book: literary work, publication title; award: accolade, distinction, trophy; event: occasion, happening, occurrence
university: place of study, higher education institution, academy; school: educational establishment; war: armed conflict, military conflict
river: waterway, watercourse; mountain: summit, peak; island: isle; building: edifice, structure; road: street, route, highway
politician: public official, political figure, lawmaker; scientist: scientific figure, man or woman of science; athlete: sports star, competitor
religion: belief system, creed; sport: athletic activity, physical activity; animal: creature, wildlife, fauna; plant: flora, vegetation
vehicle: means of transport, ride; weapon: armament, arms; clothing: apparel, attire, thing to wear; tool: implement, instrument
destination: where to, end point, place to visit, travel destination; origin: where from, starting point; venue: site of the event
rating: score, stars, evaluation, grade; genre: kind, type of story; year: which year, era; amenity: perk, extra, convenience
temperature: degrees, heat level; speed: pace, rate of motion; emotion: sentiment, state of mind; hobby: leisure activity, recreation
phone number: number to call, cell, hotline; email address: electronic mail, inbox, contact email; currency: legal tender, unit of money
""")
COMMON = {name for common in ("person", "organization", "location") for name in (common, *SYNONYMS[common])}

ATTRIBUTES = [
    "owner", "manufacturer", "price", "date", "address", "size", "part", "code", "description", "rating", "count",
    "color", "status", "history", "founder", "creator", "id", "cost", "length", "user", "source", "reference",
    "permit", "supplier", "age", "value", "feature", "problem", "amount", "quality",
]  # fmt: skip

QUALIFIERS = [
    "main", "mentioned", "preferred", "primary", "target", "requested", "specific", "relevant", "favorite",
    "current", "reported", "chosen", "featured", "named", "key", "listed", "particular", "selected", "recommended",
    "original", "involved", "common",
]  # fmt: skip


def qualified(name: str, topics: list[str], rng: random.Random) -> str:
    """People narrow a name by their own subject, and a word of the text stands in for that: "invoice date"."""
    return f"{rng.choice(topics if topics and rng.random() < 0.7 else QUALIFIERS)} {name}"


def related_name(name: str, rng: random.Random) -> str:
    """A type that shares a word with `name` and is not it: a drug is no "drug price"."""
    attribute = rng.choice(ATTRIBUTES)
    return f"{attribute} of {name}" if rng.random() < 0.15 else f"{name} {attribute}"


def plural(name: str) -> str:
    if " of " in name or " or " in name or name.endswith("s"):
        return name
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("ch", "sh", "x")) else "s")


def reword(name: str, rng: random.Random) -> str:
    """The name itself about two times in three, and otherwise another way to ask for the same thing."""
    if name in SYNONYMS and rng.random() < 0.3:
        name = rng.choice(SYNONYMS[name])
    if rng.random() < 0.85 or name.count(" ") > 1:
        return name
    if name.endswith(" name"):
        return name.removesuffix(" name")
    return rng.choice([plural(name), plural(name), f"{name} name", f"name of {name}", f"{name} entity", f"a {name}"])
